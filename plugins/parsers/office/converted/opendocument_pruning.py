"""Takes out of an OpenDocument file what it does not show, which anydoc would read like any other text."""

import re

from plugins.parsers.findings import Findings
from plugins.parsers.office.converted.conversion import marks
from plugins.parsers.office.drawings import warn_of_embedded_object
from plugins.parsers.office.word import DELETIONS
from plugins.parsers.package import Element
from plugins.parsers.typography import STRUCK_OUT, as_drawn, bullet

Style = dict[str, str]
WITHHELD = {"annotation": "comments", "deletion": DELETIONS}
NOT_TEXT = {"table-of-content", "page-number", "page-count", "note-citation", "ruby-text", "change-info", "forms"}
NOT_TEXT |= {"desc", "image", "number", "dde-links", "script", "scripts", "object", "object-ole", "covered-table-cell"}
FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text", "page": "drawing-page"}


def is_bold(style: Style) -> bool:
    return style.get("font-weight") in ("bold", "600", "700", "800", "900")


def _hidden_as(style: Style) -> str:
    is_struck = style.get("text-line-through-style", "none") != "none"
    return "hidden text" if style.get("display") in ("none", "condition") else STRUCK_OUT if is_struck else ""


class Pruner:
    def __init__(self, content: Element, styles: Element, findings: Findings) -> None:
        self.findings, self._resolved = findings, dict[tuple[str, str], Style]()
        # The two parts give their automatic styles the same names.
        entries = [*styles.findall("*/style"), *content.findall("*/style")]
        self._styles = {(entry.get("family"), entry.get("name")): entry for entry in entries}
        self.list_styles = [entry for root in (styles, content) for entry in root.xpath("*/list-style|*/outline-style")]
        for level in (level for entry in self.list_styles for level in entry.findall("list-level-style-bullet")):
            sign = bullet(level.get("bullet-char", ""), level.xpath("string(*/@font-name|*/@font-family)"))
            if sign != "-":  # anydoc keeps only the labels of numbered lists
                level.tag = "list-level-style-number"
                level.attrib.update({"num-prefix": sign, "num-format": "1"})
        self._fonts = {face.get("name"): face.get("font-family", "") for face in content.findall("*/font-face")}
        self._controls = {control.get("id"): control for control in content.xpath("//forms//*[@id]")}
        self._hidden_layers = {layer.get("name") for layer in styles.xpath("//layer[@display!='always']")}
        self._usual_font = styles.xpath("string(styles/style[@name='Standard']/text-properties/@font-name)")

    def style(self, node: Element) -> Style:
        """Its properties of every kind, with those that it inherits."""
        family = FAMILIES.get(node.tag, node.tag if node.tag.startswith("table") else "graphic")
        key = ("presentation" if family == "graphic" and node.get("class") else family, node.get("style-name", ""))
        if key not in self._resolved:
            chain, entry = list[Element](), self._styles.get(key)
            while entry is not None and entry not in chain:
                chain.insert(0, entry)
                entry = self._styles.get((key[0], entry.get("parent-style-name")))
            self._resolved[key] = {k: v for entry in chain for part in entry for k, v in part.items()}
            # Letters have an opacity too, under the same name.
            own = [value for entry in chain for value in entry.xpath("graphic-properties/@opacity")]
            self._resolved[key]["opacity"] = own[-1] if own else "100%"
            self._resolved[key]["title"] = "yes" * any(entry.get("name") == "Title" for entry in chain[-2:])
        return self._resolved[key]

    def is_hidden(self, node: Element) -> bool:
        """What is shown only on a condition counts as hidden."""
        if node.tag in ("p", "h") and node.xpath("(.|.//span)/hidden-paragraph[not(@is-hidden='false')]"):
            return True
        if node.tag == "hidden-text":
            return node.get("is-hidden") != "false"
        off = node.get("display") in ("none", "condition", "false", "printer")
        return off or node.get("visibility", "visible") != "visible" or node.get("layer") in self._hidden_layers

    def prune(self, node: Element, style: Style) -> None:
        # A footnote or a text box goes with the text that it is anchored in, whatever its own style says.
        anchor = _hidden_as(style) if node.tag not in FAMILIES and len(node) else ""
        style = style | (own := self.style(node))
        if node.tag == "p" and own.get("title"):
            node.tag = "h"
        if node.tag in ("object", "object-ole"):
            warn_of_embedded_object(self.findings)
        if anchor or node.tag in WITHHELD or self.is_hidden(node):
            self.findings.withhold(WITHHELD.get(node.tag, anchor or "hidden text"))
            node.clear(keep_tail=True)
            node.tag = "span"
        elif node.tag in NOT_TEXT:
            node.text, node[:] = "", []
        node.text = self._shown(self._drawn(node) or node.text or "", style)
        for child in node:
            self.prune(child, style)
            child.tail = self._shown(child.tail or "", style)

    def _shown(self, text: str, style: Style) -> str:
        if not text or (name := _hidden_as(style)):
            self.findings.withhold(*[name] if text.strip() else ())
            return ""
        font = self._fonts.get(style.get("font-name")) or style.get("font-name") or style.get("font-family", "")
        raised = bool(re.match(r"super|[1-9][\d.]*% (?!100)", style.get("text-position", "")))
        emphasised = is_bold(style) or style.get("font-style") == "italic"
        mark = marks(font, self._usual_font, raised, emphasised or style.get("text-underline-style", "none") != "none")
        return mark + as_drawn(text, font) + mark[::-1]

    def _drawn(self, node: Element) -> str:
        """What form fields and controls show."""
        if node.tag == "content-control" and node.get("checkbox") == "true":
            return "☑" if node.get("checked") == "true" else "☐"
        if node.tag == "fieldmark" and node.get("type", "").endswith("FORMCHECKBOX"):
            return "☑" if node.xpath("param[@name='Checkbox_Checked' and @value='true']") else "☐"
        if node.tag == "fieldmark":
            chosen = "sum(../param[@name='Dropdown_Selected']/@value) + 1"
            return node.xpath(f"string(param[@name='Dropdown_ListEntry'][position() = {chosen}]/@value)")
        if node.tag != "control" or (control := self._controls.get(node.get("control"))) is None:
            return ""
        is_on = control.get("current-state") == "checked" or control.get("current-selected") == "true"
        if control.tag in ("checkbox", "radio"):
            return f"{('☐☑' if control.tag == 'checkbox' else '○◉')[is_on]} {control.get('label', '')} "
        return ", ".join(control.xpath("@current-value|option[@current-selected='true']/@label"))
