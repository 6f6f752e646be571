"""Reads RTF. anydoc would keep hidden and deleted text, so it is given a copy without them."""

import re
from typing import Any

from plugins.parsers.findings import Damaged, Findings
from plugins.parsers.office.converted.conversion import MARKER, Conversion, marks
from plugins.parsers.office.drawings import warn_of_embedded_object
from plugins.parsers.office.word import DELETIONS, margin_blocks
from plugins.parsers.typography import STRUCK_OUT, as_drawn
from ragcore import Document, SourceFile

TOKEN = re.compile(
    r"(?P<optional>\\\*\s*)?\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?"
    r"|(?P<text>(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}~_-])++)|\\?.",
    re.DOTALL,
)
HIDING = {"v": "hidden text", "shape": "hidden text", "deleted": DELETIONS, "mvf": DELETIONS}
HIDING |= {"strike": STRUCK_OUT, "striked": STRUCK_OUT}
SWITCHES = (*HIDING.keys() - {"shape"}, "super", "b", "i", "ul")
RESETS = {"plain": (*SWITCHES, "f"), "nosupersub": ("super",), "sub": ("super",), "ulnone": ("ul",)}
SIGNS = re.compile(r"u|tab|line|bullet|e[mn]dash|[lr](dbl)?quote")
# Groups whose text is not on the page. So is any other that is marked optional, unless it is entered.
UNSEEN = re.compile(
    r"fonttbl|stylesheet|info|xe|tc|pict|object|annotation|atn\w+|nonesttables|sp|shprslt|fldinst|pn|a?ftn(sep|cn).*"
)
ENTERED = re.compile(r"shpinst|shp|shpgrp|footnote|ud|nesttableprops|moMath(Para)?")
CODE_PAGES = (874, 932, 936, 949, 950, *range(1250, 1259))  # those that anydoc knows
OTHER_PAGES = {"f": "\\titlepg", "l": "\\facingp"}  # which have headers of their own only if the file says so


def read(source: SourceFile) -> Document:
    if source.head(5) != b"{\\rtf":
        raise Damaged("it does not begin as RTF")
    pruner = _Pruner(source.path.read_bytes().decode("latin-1"))
    pruner.prune()
    stories = {}
    for name in ("header", "body", "footer"):
        rtf = "".join(["{\\rtf1\\uc0 ", *pruner.parts["definitions"], *pruner.parts[name], "}"])
        conversion = Conversion(rtf.encode("latin-1"), "rtf")
        blocks = conversion.read(conversion.document.blocks)
        stories[name] = blocks if name == "body" else margin_blocks(blocks)
    return pruner.findings.document(block for blocks in stories.values() for block in blocks)


class _Pruner:
    def __init__(self, rtf: str) -> None:
        self.rtf, self.findings, self.fonts, self.styles = rtf, Findings(), dict[int, str](), dict[int, str]()
        self.parts: dict[str, list[str]] = {name: [] for name in ("definitions", "header", "body", "footer", "unseen")}
        self.state: dict[str, Any] = {"part": "body", "uc": 1}  # a group's, copied as it opens
        self.to_skip = 0  # what older programs show for the Unicode character before it

    def prune(self) -> None:
        outer, position = list[dict[str, Any]](), 0
        while token := TOKEN.match(self.rtf, position):
            position = token.end() + (abs(int(token["number"] or 0)) if token["word"] == "bin" else 0)
            if token[0] == "{":
                self._write("{")
                outer.append(self.state)
                self.state, self.to_skip = self.state | {"name": "", "start": position}, 0
            elif token[0] == "}":
                inner, self.state, self.to_skip = self.state, outer.pop(), 0
                self._close(inner, position)
                if not outer:
                    return
            elif self.state["part"] != "unseen":
                self._take(token)
        raise Damaged("a group is never closed")

    def _write(self, rtf: str) -> None:
        self.parts[self.state["part"]].append(rtf)

    def _hidden_as(self) -> str:
        return next((name for word, name in HIDING.items() if self.state.get(word)), "")

    def _take(self, token: re.Match[str]) -> None:
        state, word, number = self.state, token["word"] or "", int(token["number"] or 1)
        if token["text"]:
            signs = re.findall(r"\\'..|\\.|[^\r\n]", token["text"])
            self._show("".join(signs[self.to_skip :]))
            self.to_skip = max(self.to_skip - len(signs), 0)
        elif SIGNS.fullmatch(word):
            self._show(_escaped(chr(number % 0x10000)) if word == "u" else f"\\{word} ")
            self.to_skip = max(state["uc"], 0) * (word == "u")
        elif margin := re.fullmatch("(header|footer)([flr]?)", word):
            state.update(name=word, part=margin[1] if OTHER_PAGES.get(margin[2], "") in self.rtf else "unseen")
            self._write("{\\pard ")
        elif UNSEEN.fullmatch(word) or (token["optional"] and not ENTERED.fullmatch(word)):
            state.update(name=word, part="unseen")
        elif word in ("footnote", "shp", "shptxt", "listtext", "pntext") and (name := self._hidden_as()):
            self.findings.withhold(name)
            state.update(name=word, part="unseen")
        elif word in ("listtext", "pntext"):  # the item's number or bullet, as it was drawn
            state["name"] = "marker"
            self._write(_escaped(MARKER))
        elif word == "ansicpg":
            self.parts["definitions"].insert(0, token[0])
            if number not in CODE_PAGES:
                self.findings.warn("Accented letters may be misread, as the file's code page is rare. Upload a DOCX.")
        elif word == "shptxt":  # anydoc would run a text box into the words around it
            self._write("\\shptxt\\line ")
        elif word in ("upr", "ud"):  # the same text twice: for older programs, then in Unicode
            state["muted"] = word == "upr"
        elif word in (*SWITCHES, "uc", "deff", "mac"):
            state[word] = number
        elif word == "s" and (style := re.fullmatch(r"(?i)heading ([1-9])|title", self.styles.get(number, ""))):
            self._write(f"\\outlinelevel{int(style[1] or 1) - 1} ")
        elif word and word not in ("ls", "bin", "rtf"):
            state.update(dict.fromkeys(RESETS.get(word, ())) | ({"f": number} if word == "f" else {}))
            self._write(f"\\{word}{token['number'] or ''} " + f"\\f{state.get('deff', 0)} " * (word == "plain"))
        elif token[0] in ("\\\n", "\\\r"):
            self._write("\\par ")

    def _show(self, rtf: str) -> None:
        state = self.state
        if name := self._hidden_as():
            self.findings.withhold(*[name] * bool(rtf.strip()))
        elif rtf and not state.get("muted"):
            usual = self.fonts.get(state.get("deff", 0), "")
            font = usual if state.get("f") is None else self.fonts.get(state["f"], "")
            if state.get("mac") or as_drawn("a", font) != "a":
                rtf = re.sub(r"\\'(..)|\\u(\d+) |\\\w+ |\\?(.)", lambda sign: _drawn(sign, font), rtf)
            mark = marks(font, usual, bool(state.get("super")), any(map(state.get, ("b", "i", "ul"))))
            self._write(_escaped(mark) + rtf + _escaped(mark[::-1]))

    def _close(self, inner: dict[str, Any], end: int) -> None:
        name, written = inner["name"], self.rtf[inner["start"] : end] if inner["name"] else ""
        if inner["part"] != self.state["part"]:
            self.parts[inner["part"]].append("\\par}")
        self._write(_escaped(MARKER) * (name == "marker") + "}")
        if name == "fonttbl":
            self.fonts |= _names("f", written)
            self.parts["definitions"].append("{" + written)
        elif name == "stylesheet":
            self.styles |= _names("s", written)
        elif name == "sp" and re.search(r"fHidden\W*\\sv\s*1", written):
            self.state["shape"] = True
        elif name == "annotation":
            self.findings.withhold("comments")
        elif name == "object":
            warn_of_embedded_object(self.findings)
        elif name == "fldinst":
            self._show_field(written)

    def _show_field(self, field: str) -> None:
        """What is drawn for a symbol, a check box or a drop-down list, none of which is stored as text."""
        settings = dict(re.findall(r"\\(ffres|ffdefres)(\d{1,2})", field))
        chosen = int(settings.get("ffdefres", 0) if settings.get("ffres", "25") == "25" else settings["ffres"])
        if symbol := re.search(r'SYMBOL\s+(\d{2,3})\s+\\\\f\s*"([^"]+)"', field):
            self._show(_escaped(as_drawn(chr(int(symbol[1])), symbol[2])))
        elif "FORMCHECKBOX" in field and not settings:
            self.findings.warn("The file does not say which of its boxes are ticked. Upload it as DOCX, ODT or PDF.")
        elif "FORMCHECKBOX" in field:
            self._show(_escaped("☑" if chosen else "☐"))
        elif entries := re.findall(r"\\ffl ((?:\\.|[^\\{}])*)", field)[chosen : chosen + 1]:
            self._show(f"{{\\uc{self.state['uc']} {entries[0]}}}")
        elif re.search(r"[ {](TOC|PAGE|NUMPAGES)[ }]", field):
            self.state["muted"] = True


def _names(word: str, table: str) -> dict[int, str]:
    entries = re.findall(rf"\\{word}(\d{{1,9}})([^;]*);", table)
    return {int(number): re.sub(r"\{[^{}]*\}|\\[a-z]+-?\d*", "", entry).strip() for number, entry in entries}


def _escaped(text: str) -> str:
    return "".join(f"\\u{ord(character)} " for character in text)


def _drawn(sign: re.Match[str], font: str) -> str:
    """anydoc knows neither the symbol fonts nor the old Macintosh's code page."""
    encoding = "mac_roman" if as_drawn("a", font) == "a" else "latin-1"
    character = bytes.fromhex(sign[1]).decode(encoding) if sign[1] else chr(int(sign[2])) if sign[2] else sign[3]
    return _escaped(as_drawn(character, font)) if character else sign[0]
