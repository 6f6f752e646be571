"""What a Word paragraph or run inherits from its styles, and the numbers of its lists."""

import re
from collections.abc import Iterable

from plugins.parsers.package import Element, attribute, is_true
from plugins.parsers.typography import bullet, numeral

NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class Styles:
    def __init__(self, root: Element) -> None:
        styles = {style.get("styleId"): style for style in root.findall("style")}
        self._chains: dict[str, list[Element]] = {}
        for name, style in styles.items():
            chain = self._chains[name] = []
            while style is not None and style not in chain:
                chain.append(style)
                style = styles.get(attribute(style, "basedOn"))
        paragraph_styles = (name for name, style in styles.items() if style.get("type") == "paragraph")
        self._normal = next((name for name in paragraph_styles if is_true(styles[name].get("default"))), "")
        self.defaults: list[Element] = root.findall("docDefaults/rPrDefault")

    def chain(self, style_id: str) -> list[Element]:
        """The style, then those that it is based on."""
        return self._chains.get(style_id, [])

    def of_paragraph(self, paragraph: Element) -> list[Element]:
        return self.chain(attribute(paragraph, "pPr/pStyle")) or self.chain(self._normal)


def inherited(chain: Iterable[Element], path: str, name: str = "val", present: str = "") -> str:
    """The nearest value of a property; `present` for one that is there without a value."""
    for holder in chain:
        if (found := holder.find(path)) is not None and (value := found.get(name, present)):
            return value
    return ""


def is_on(chain: Iterable[Element], path: str) -> bool:
    return is_true(inherited(chain, path, present="1"))


def heading_level(paragraph: Element, chain: list[Element]) -> int:
    name = inherited(chain, "name").lower()
    if numbered := re.fullmatch(r"heading (\d)", name):
        return int(numbered[1])
    outline = int(inherited([paragraph, *chain], "pPr/outlineLvl") or 9)
    return 1 if name == "title" else outline + 1 if outline < 9 else 0


class Numbering:
    """Word stores no list numbers: they are counted as the paragraphs go by."""

    def __init__(self, root: Element) -> None:
        self._lists = {entry.get("numId"): entry for entry in root.findall("num")}
        self._definitions = {entry.get("abstractNumId"): entry for entry in root.findall("abstractNum")}
        self._by_style = {attribute(entry, "styleLink"): entry for entry in root.findall("abstractNum[styleLink]")}
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_marker(self, chain: list[Element]) -> str:
        list_id, depth = inherited(chain, "pPr/numPr/numId"), int(inherited(chain, "pPr/numPr/ilvl") or 0)
        if list_id in ("", "0"):
            return ""
        entry = self._lists.get(list_id)
        definition = self._definitions.get(attribute(entry, "abstractNumId"))
        if entry is None or definition is None:
            return "-"
        definition = self._by_style.get(attribute(definition, "numStyleLink"), definition)

        def setting(level: int, name: str, key: str = "val") -> str:
            path = f"lvl[@ilvl='{level}']"
            return inherited(entry.findall(f"lvlOverride/{path}") + definition.findall(path), name, key)

        def start(level: int) -> int:
            return int(setting(level, "start") or 1)

        counts = {level: count for level, count in self._counts.get(definition, {}).items() if level <= depth}
        restart = attribute(entry, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts.get(depth, start(depth) - 1) + 1
        self._counts[definition] = counts
        self._begun.add((list_id, depth))

        def number(place: re.Match[str]) -> str:
            level = int(place[1]) - 1
            return numeral(counts.get(level, start(level)), NUMERALS.get(setting(level, "numFmt"), "1"))

        if setting(depth, "numFmt") == "bullet":
            return bullet(setting(depth, "lvlText"), setting(depth, "rPr/rFonts", "ascii"))
        return re.sub(r"%(\d)", number, setting(depth, "lvlText"))
