"""Reads Word documents from their XML, where tracked changes, hidden text and equations can be told apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from plugins.parsers.captions import transcript_blocks
from plugins.parsers.findings import Findings
from plugins.parsers.office.drawings import graphic_blocks, join_code, settle_boxes, warn_of_embedded_object
from plugins.parsers.office.equations import equation
from plugins.parsers.office.word_styles import Numbering, Styles, heading_level, inherited, is_on
from plugins.parsers.office.word_tables import join_unruled_rows
from plugins.parsers.package import Element, Package, attribute, is_true, open_package, switch
from plugins.parsers.prose import could_be_heading, item_or_paragraph, rejoin_sentences
from plugins.parsers.tables import table_blocks
from plugins.parsers.typography import MONOSPACED, STRUCK_OUT, as_drawn, one_line, superscript, tidy
from ragcore import Block, BlockKind, Document, SourceFile

SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
DELETED = ("del", "moveFrom")
DELETIONS = "tracked deletions"
PAGE_NUMBER = re.compile(r"\W*(page\s*)?\d*(\s*(of|/)\s*\d*)?\W*", re.IGNORECASE)
LONGEST_HEADING = 200


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        return _Reader(package).read()


def margin_blocks(blocks: list[Block]) -> list[Block]:
    """Each line of the headers or footers once: they often hold the term or the instructor's address."""
    texts = dict.fromkeys(block.text for block in blocks)
    return [Block(BlockKind.PARAGRAPH, text) for text in texts if not PAGE_NUMBER.fullmatch(text)]


@dataclass
class _Piece:
    text: str
    bold: bool = False
    emphasised: bool = False  # bold, italic or underlined
    monospaced: bool = False
    raised: bool = False
    maths: bool = False


@dataclass
class _Paragraph:
    styles: list[Element]
    pieces: list[_Piece] = field(default_factory=list)
    attached: list[Block] = field(default_factory=list)  # its footnotes, text boxes and charts

    @property
    def text(self) -> str:
        runs = groupby(self.pieces, lambda piece: piece.raised)
        return "".join((superscript if raised else str)("".join(piece.text for piece in run)) for raised, run in runs)

    def is_all(self, quality: str) -> bool:
        written = [piece for piece in self.pieces if piece.text.strip()] or self.pieces
        return bool(written) and all(getattr(piece, quality) for piece in written)


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package, self.findings = package, Findings()
        self.part, self.root = package.main("document")
        self.links = package.links(self.part)
        self.styles = Styles(package.linked_xml(self.part, "styles"))
        self.numbering = Numbering(package.linked_xml(self.part, "numbering"))
        self.notes = {
            (f"{kind}Reference", note.get("id")): note
            for kind in ("footnote", "endnote")
            for note in package.linked_xml(self.part, f"{kind}s")
        }
        self.notes_read = 0
        self.fields: list[bool] = []  # for each open field, whether its instruction is still being read
        self.table_styles: list[Element] = []
        self.title = ""
        self.level = 0  # of the last heading that has a heading's style
        self.all_bold = True  # of the paragraphs read since this was last set

    def read(self) -> Document:
        blocks = list(self._blocks(self.root.find("body")))
        transcript = transcript_blocks("\n".join(block.text for block in blocks))
        body = transcript or settle_boxes(rejoin_sentences(join_code(blocks)))
        if self.root.find(".//control") is not None:
            self.findings.warn("Radio buttons or other ActiveX controls were not read. Upload a PDF instead.")
        if self.root.xpath(".//anchor[@behindDoc='0'][wrapNone]//wsp/spPr/solidFill"):
            self.findings.warn("A filled shape lies over the page. Any text under it was read, so delete that.")
        if len(self.package.linked_xml(self.part, "comments")):
            self.findings.withhold("comments")
        if self.root.xpath(".//del|.//moveFrom|.//cellDel"):
            self.findings.withhold(DELETIONS)
        return self.findings.document([*self._margins("header"), *body, *self._margins("footer")], self.title)

    def _margins(self, kind: str) -> list[Block]:
        even = switch(self.package.linked_xml(self.part, "settings"), "evenAndOddHeaders")
        blocks: list[Block] = []
        for reference in self.root.xpath(f".//sectPr[not(ancestor::sectPrChange)]/{kind}Reference"):
            if {"first": switch(reference.getparent(), "titlePg"), "even": even}.get(reference.get("type"), True):
                part, links = self.links[reference.get("r_id")].part, self.links
                self.links = self.package.links(part)
                blocks += self._blocks(self.package.xml(part))
                self.links = links
        return margin_blocks(blocks)

    def _blocks(self, container: Element) -> Iterator[Block]:
        for node in _contents(container, "p", "tbl", "altChunk"):
            if node.tag == "p":
                yield from self._paragraph(node)
            elif node.tag == "tbl":
                yield from self._table(node)
            else:
                self.findings.warn("A file inserted in this one was not read. Open it in Word and save it again.")

    def _paragraph(self, node: Element) -> Iterator[Block]:
        styles = self.styles.of_paragraph(node)
        paragraph = _Paragraph([*styles, *self.table_styles, *self.styles.defaults])
        for child in _contents(node, "r", "oMathPara", "oMath"):
            if child.tag == "r":
                self._run(child, paragraph)
            elif is_on(paragraph.styles, "rPr/vanish"):
                self.findings.withhold("hidden text")
            else:
                paragraph.pieces.append(_Piece(equation(child), maths=True))
        text, style = tidy(paragraph.text), inherited(styles, "name").lower()
        gone = not text and node.xpath("pPr/rPr/del|pPr/rPr/moveFrom|pPr/rPr/vanish")
        marker = "" if gone else self.numbering.next_marker([node, *styles])
        level = heading_level(node, styles)
        self.all_bold &= not text or bool(level) or paragraph.is_all("bold")
        if re.search(r"\bcode\b|preformatted|verbatim", style) or (
            paragraph.is_all("monospaced") and not (marker or level or self._is_typewritten(styles))
        ):
            yield Block(BlockKind.CODE, paragraph.text.rstrip())
        elif not text and node.getparent().tag == "tc" and any(map(str.isalnum, marker)):
            yield Block(BlockKind.PARAGRAPH, marker.strip().rstrip("."))  # a column that numbers itself
        elif not text or re.fullmatch(r"toc \d", style):
            pass
        elif level and marker != "-" and len(text) <= LONGEST_HEADING:
            self.level = level
            self.title = self.title or (one_line(text) if style == "title" else "")
            yield Block(BlockKind.HEADING, one_line(f"{marker} {text}"), level=level)
        elif marker.strip():
            yield Block(BlockKind.LIST_ITEM, f"{marker.strip()} {text}")
        elif paragraph.is_all("maths"):
            yield Block(BlockKind.FORMULA, text)
        elif paragraph.is_all("emphasised") and could_be_heading(text) and not re.search("caption|quote", style):
            yield Block(BlockKind.HEADING, text, level=self.level + 1)
        else:
            yield item_or_paragraph(text)
        yield from paragraph.attached

    def _is_typewritten(self, styles: list[Element]) -> bool:
        """Where Courier is the document's own font, it does not mark code."""
        return bool(MONOSPACED.search(inherited([*styles[-1:], *self.styles.defaults], "rPr/rFonts", "ascii")))

    def _run(self, run: Element, paragraph: _Paragraph) -> None:
        chain = [run, *self.styles.chain(attribute(run, "rPr/rStyle")), *paragraph.styles]
        font = inherited(chain, "rPr/rFonts", "ascii")
        struck = is_on(chain, "rPr/strike") or is_on(chain, "rPr/dstrike")
        withheld = "hidden text" if is_on(chain, "rPr/vanish") else STRUCK_OUT if struck else ""
        parts = []
        for node in run:
            if (step := node.get("fldCharType")) == "begin":
                self.fields.append(True)
            elif step and self.fields:
                self.fields[-1:] = [False] if step == "separate" else []
            if not withheld and (shown := _shown_by_field(node)):
                parts.append(shown)
            elif any(self.fields) or node.tag in ("rPr", "instrText", "fldChar"):
                continue
            elif withheld:
                if (node.text or "").strip() or len(node) or node.tag.endswith("noteReference"):
                    self.findings.withhold(withheld)
            elif node.tag == "t":
                parts.append(as_drawn((node.text or "").replace("\n", " "), font))
            elif node.tag in SIGNS:
                parts.append(SIGNS[node.tag])
            elif node.tag == "ruby":
                parts += [text.text or "" for text in node.findall("rubyBase//t")]
            elif (note := self.notes.pop((node.tag, node.get("id")), None)) is not None:
                self.notes_read += 1
                parts.append(mark := f"[{self.notes_read}]")
                text = " ".join(block.text for block in self._blocks(note))
                paragraph.attached.append(Block(BlockKind.PARAGRAPH, f"{mark} {text}"))
            else:
                paragraph.attached += self._drawing(node)
        if parts:
            raised = inherited(chain, "rPr/vertAlign") == "superscript"
            bold = is_on(chain, "rPr/b")
            emphasised = bold or is_on(chain, "rPr/i") or inherited([run], "rPr/u") not in ("", "none")
            is_link = run.getparent().tag == "hyperlink" or bool(self.fields)
            monospaced = bool(MONOSPACED.search(font))
            paragraph.pieces.append(_Piece("".join(parts), bold, emphasised and not is_link, monospaced, raised))

    def _drawing(self, node: Element) -> Iterator[Block]:
        hidden = is_true(attribute(node, "docPr", "hidden")) or is_true(attribute(node, "cNvPr", "hidden"))
        if hidden or re.search(r"visibility:\s*hidden", node.get("style", "")):
            self.findings.withhold("hidden shapes")
        elif node.tag == "txbxContent":
            yield from self._blocks(node)
        elif node.tag == "OLEObject":
            warn_of_embedded_object(self.findings)
        elif node.tag == "docPr" and node.get("title"):
            yield Block(BlockKind.PARAGRAPH, one_line(node.get("title")))
        else:
            if node.tag == "graphicData":
                yield from graphic_blocks(node, self.package, self.links, self.findings)
            for child in node:
                yield from self._drawing(child)

    def _table(self, table: Element) -> list[Block]:
        outer, self.table_styles = self.table_styles, self.styles.chain(attribute(table, "tblPr/tblStyle"))
        rows = [row for row in _contents(table, "tr") if row.find("trPr/del") is None]
        if any(switch(row, "trPr/hidden") for row in rows):
            self.findings.withhold("hidden text")
            rows = [row for row in rows if not switch(row, "trPr/hidden")]
        if all(len(list(_contents(row, "tc"))) < 2 for row in rows) or table.find(".//tbl") is not None:
            blocks = [block for row in rows for cell in _contents(row, "tc") for block in self._blocks(cell)]
        else:
            blocks = self._grid(table, rows)
        self.table_styles = outer
        return blocks

    def _grid(self, table: Element, rows: list[Element]) -> list[Block]:
        grid: list[list[str]] = []
        bold, level = [], self.level
        for row in rows:
            texts, self.all_bold = [""] * min(int(attribute(row, "trPr/gridBefore", default="0")), 64), True
            for cell in _contents(row, "tc"):
                if cell.find("tcPr/vMerge") is not None and attribute(cell, "tcPr/vMerge") != "restart" and grid:
                    texts.append("".join(grid[-1][len(texts) : len(texts) + 1]))
                elif cell.find("tcPr/cellDel") is None:
                    texts.append(" ".join(block.text for block in self._blocks(cell)))
                texts += [""] * (min(int(attribute(cell, "tcPr/gridSpan", default="1")), 64) - 1)
            grid.append(texts)
            bold.append(self.all_bold or len(list(_contents(row, "tc"))) == 1)
        self.level = level
        marked = next((count for count, row in enumerate(rows) if not switch(row, "trPr/tblHeader")), 0)
        styled = any(style.find("tblStylePr[@type='firstRow']") is not None for style in self.table_styles)
        likely = styled and is_true(attribute(table, "tblPr/tblLook", "firstRow", "1"))
        join_unruled_rows(grid, rows)
        return table_blocks(grid, marked or None, emphasised=bold, likely_header=likely)


def _shown_by_field(node: Element) -> str:
    """What Word draws for a symbol, a check box or a drop-down list, none of which is stored as text."""
    if node.tag in ("t", "sym") and (ticks := node.xpath("../parent::sdtContent/../sdtPr/checkbox/checked")):
        return "☑" if switch(ticks[0], ".") else "☐"
    if (symbol := node if node.tag == "sym" else node.find("Choice/symEx")) is not None:
        return as_drawn(chr(int(symbol.get("char", "20"), 16)), symbol.get("font", ""))
    if (box := node.find("ffData/checkBox")) is not None:
        return "☑" if switch(box, "default" if box.find("checked") is None else "checked") else "☐"
    if (choices := node.find("ffData/ddList")) is not None:
        chosen = int(attribute(choices, "result") or attribute(choices, "default") or 0)
        return attribute(choices, f"listEntry[{max(chosen, 0) + 1}]")
    return ""


def _contents(container: Element, *tags: str) -> Iterator[Element]:
    """The children with these tags, also those inside links, tracked insertions and content controls."""
    for child in container:
        if child.tag in tags:
            yield child
        elif child.tag not in DELETED and not child.tag.endswith("Pr"):
            yield from _contents(child, *tags)
