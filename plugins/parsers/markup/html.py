"""Reads web pages. Markdown, notebooks and EPUB are read through this too."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from plugins.parsers.markup import mathml
from plugins.parsers.markup.html_pruning import prune
from plugins.parsers.markup.local_times import localize_times
from plugins.parsers.tables import table_blocks
from plugins.parsers.typography import numeral, one_line, superscript, tidy
from ragcore import Block, BlockKind, Document, ParseError, SourceFile, decode_text

BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|dd|details|dialog|div|dl|dt|fieldset|figcaption|figure|footer"
    "|form|header|hgroup|hr|legend|li|main|p|section|summary|tbody|td|tfoot|th|thead|tr"
)
CHARSET = re.compile(rb"""<(?:meta[^>]{0,200}?charset|\?xml[^>]{0,50}?encoding)\s*=\s*["']?([-\w]+)""", re.IGNORECASE)
TEX = re.compile(r"\$\$.+\$\$|\\\[.+\\\]", re.DOTALL)
NO_CAPTION = re.compile(
    r"\S+\.(png|jpe?g|gif|svg|webp)|(image|img|picture|alt text|png)\W*\d*|(\S+ ){0,4}(logo|icon)\W*\d*"
    r"|(an? )?QR.code.*",
    re.IGNORECASE,
)
SETTINGS = re.compile(r'\s*(?:[\w-]+="[^"]*"\s*)+')  # all that a converter's own element holds
BOXES = {"checkbox": "☐☑", "radio": "○◉"}
FORMULA_TAG = "tex-formula"  # how the Markdown reader hands over display maths
MAX_SPAN = 200
MAX_TABLE_DEPTH = 32  # each table looks through all that it holds


def read(source: SourceFile) -> Document:
    markup, warnings = decode_page(source.path.read_bytes(), source.language)
    page = read_markup(markup, include_notes=source.include_notes, time_zone=source.time_zone)
    return Document(page.blocks, page.title, warnings, page.withheld)


def decode_page(data: bytes, language: str) -> tuple[str, tuple[str, ...]]:
    declared = CHARSET.search(data[:8192])
    markup, warnings = decode_text(data, language, declared[1].decode() if declared else "")
    if "http://www.w3.org/1999/xhtml" not in markup[:2000]:
        return markup, warnings
    # In XHTML <title/> is closed; an HTML parser would put the rest of the page inside it.
    return re.sub(r"<(?!br\b)([\w:]+)((?:\s[^<>]*)?)/>", r"<\1\2></\1>", markup), warnings


def read_markup(
    markup: str,
    stylesheets: Sequence[str] = (),
    include_notes: bool = False,
    time_zone: str = "UTC",
    stands_alone: bool = False,
) -> Document:
    tree = LexborHTMLParser(markup)
    localize_times(tree, time_zone)
    title = one_line(node.text()) if (node := tree.css_first("head > title")) else ""
    withheld = prune(tree, stylesheets, include_notes)
    if stands_alone:
        _spell_out(tree)
    return Document(tuple(_Flow().read(tree.body)) if tree.body else (), title, withheld=tuple(withheld))


def _spell_out(tree: LexborHTMLParser) -> None:
    for link in tree.css("a[href]:not([href^='#'])"):
        if (address := (link.attributes.get("href") or "").removeprefix("mailto:")) not in link.text():
            link.insert_after(f" ({address})")
    for code in tree.css("code:not(pre code)"):
        code.insert_before("`")
        code.insert_after("`")


class _Flow:
    """Gathers inline text until a block ends."""

    def __init__(self, tables: int = 0) -> None:
        self.tables = tables  # how many are open
        self.blocks: list[Block] = []
        self.parts: list[str] = []
        self.marker = ""  # of the list item whose first text is still to come
        self.term = ""  # likewise, of a definition, which is quoted with it
        self.level = 0  # of the heading being read
        self.lists: list[tuple[str, int]] = []  # each open list's style and next number

    def read(self, root: LexborNode) -> list[Block]:
        # A stack in place of recursion: unclosed tags nest old pages thousands deep.
        stack = [root.iter(include_text=True)]
        while stack:
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif node.is_text_node:
                self.parts.append(node.text().replace("\n", " "))
            elif node.is_element_node:
                stack.append(self._visit(node))
        self._flush()
        return self.blocks

    def _flush(self) -> None:
        # Two line breaks in a row are how many pages end a paragraph.
        pieces, self.parts = re.split(r"\n\s*\n", "".join(self.parts)), []
        for text in filter(None, map(tidy, pieces)):
            text, self.term = self.term + text, ""
            if self.level:
                self.blocks.append(Block(BlockKind.HEADING, one_line(text), level=self.level))
            elif self.marker:
                self.blocks.append(Block(BlockKind.LIST_ITEM, f"{self.marker} {text}"))
            else:
                self.blocks.append(Block(BlockKind.FORMULA if TEX.fullmatch(text) else BlockKind.PARAGRAPH, text))
            self.marker = ""

    def _add(self, kind: BlockKind, text: str) -> None:
        self._flush()
        if text.strip():
            self.blocks.append(Block(kind, text.strip("\n").rstrip()))

    def _visit(self, node: LexborNode) -> Iterator[LexborNode]:
        """Does what opens the element, yields the children that are to be read, then does what closes it."""
        tag, children = node.tag or "", node.iter(include_text=True)
        match tag:
            case "br":
                self.parts.append("\n")
            case "img":
                self.parts.append(_caption(node))
            case "input" if box := BOXES.get((node.attributes.get("type") or "").lower()):
                self.parts.append(f" {box['checked' in node.attributes]} ")
            case "dt":
                self._flush()
                yield from children
                if not (term := tidy("".join(self.parts))).endswith(("?", "？")):
                    self.parts, self.term = [], f"{self.term}{term.rstrip(':')}: " if term else self.term
                self._flush()
            case _ if "-" in tag and tag != FORMULA_TAG and SETTINGS.fullmatch(node.text(deep=False)):
                pass
            case "pre":
                self._add(BlockKind.CODE, _preformatted(node))
            case "script":
                self.parts.append(f"${node.text().strip()}$")
            case "math" | "m:math" | "mml:math":
                if node.attributes.get("display") == "block":
                    self._add(BlockKind.FORMULA, mathml.formula(node))
                else:
                    self.parts.append(mathml.formula(node))
            case _ if tag == FORMULA_TAG:
                self._add(BlockKind.FORMULA, node.text())
            case "a" if "noteref" in f"{node.attributes.get('epub:type')} {node.attributes.get('role')}":
                self.parts.append(f"[{node.text().strip().strip('[]')}]")  # room 2, note 1, is not room 21
            case "sup" | "q":
                start = len(self.parts)
                yield from children
                inner = "".join(self.parts[start:])
                self.parts[start:] = [superscript(inner) if tag == "sup" else f"“{inner}”"]
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self._flush()
                self.level = int(tag[1])
                yield from children
                self._flush()
                self.level = 0
            case "ul" | "ol" | "menu":
                self._flush()
                self.lists.append(((node.attributes.get("type") or "1") if tag == "ol" else "", _number(node, "start")))
                yield from children
                self._flush()
                self.lists.pop()
            case "table":
                self._flush()
                self.tables += 1
                if self.tables > MAX_TABLE_DEPTH:
                    raise ParseError(
                        f"Tables are nested deeper than the limit of {MAX_TABLE_DEPTH} levels. Check that each "
                        "table is closed, or upload a PDF."
                    )
                if _is_layout(node):
                    yield from children
                    self._flush()
                else:
                    self.blocks += _table(node, self.tables)
                self.tables -= 1
            case _ if BLOCK_TAG.fullmatch(tag):
                self._flush()
                if tag == "li":
                    self.marker = self._next_marker(node)
                yield from children
                self._flush()
                if tag == "li":
                    self.marker = ""
                elif tag == "dl":  # a last term may have no definition in words
                    self.parts, self.term = [self.term.rstrip(": ")], ""
                    self._flush()
            case _:
                yield from children

    def _next_marker(self, item: LexborNode) -> str:
        if not self.lists or not self.lists[-1][0]:
            return "-"
        style, number = self.lists[-1][0], _number(item, "value", self.lists[-1][1])
        self.lists[-1] = (style, number + 1)
        return f"{numeral(number, style)}."


def _number(node: LexborNode, attribute: str, default: int = 1) -> int:
    digits = re.match(r"\s*(\d{1,9})", node.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default


def _caption(image: LexborNode) -> str:
    texts = (one_line(image.attributes.get(name) or "") for name in ("title", "alt"))
    return next((f" {text} " for text in texts if text and not NO_CAPTION.fullmatch(text)), "")


def _preformatted(pre: LexborNode) -> str:
    parts = [""]
    for node in pre.traverse(include_text=True):
        if node.is_text_node:
            parts.append(node.text())
        elif node.tag == "br" or (node.tag in ("div", "p") and not parts[-1].endswith("\n")):
            parts.append("\n")
    return "".join(parts).replace("\xa0", " ")


def _is_layout(table: LexborNode) -> bool:
    if table.attributes.get("role") == "presentation" or len(table.css("td, th")) < 2:
        return True
    return not table.css_first("th") and bool(table.css_first("td table, h1, h2, h3, pre"))


def _table(table: LexborNode, depth: int) -> list[Block]:
    blocks = [block for child in table.iter() if child.tag == "caption" for block in _Flow(depth).read(child)]
    rows: list[list[str]] = []
    bold: list[bool] = []
    header_rows = 0
    spanning: dict[int, tuple[str, int]] = {}  # column -> the text from above, and the row before which it ends
    for section in sorted(table.iter(), key=lambda section: section.tag == "tfoot"):
        for row in (child for child in section.iter() if child.tag == "tr"):
            cells = [child for child in row.iter() if child.tag in ("td", "th")]
            texts = {column: text for column, (text, end) in spanning.items() if end > len(rows)}
            column, all_bold, all_names = 0, True, True
            for cell in cells:
                while column in texts:
                    column += 1
                text = " ".join(block.text for block in _Flow(depth).read(cell))
                all_bold &= tidy("".join(node.text() for node in cell.css("b, strong"))) == tidy(cell.text())
                all_names &= cell.tag == "th" or not text
                # Repeated down the rows at every level, the text of tables within tables would multiply.
                repeated = "" if cell.css_first("table") else text
                for offset in range(min(_number(cell, "colspan"), MAX_SPAN) or 1):
                    texts[column] = "" if offset else text
                    spanning[column] = ("" if offset else repeated, len(rows) + _number(cell, "rowspan"))
                    column += 1
            if header_rows == len(rows) and (section.tag == "thead" or all_names):
                header_rows += 1
            rows.append([texts.get(column, "") for column in range(max(texts, default=-1) + 1)])
            bold.append(all_bold or len(cells) == 1)
    return blocks + table_blocks(rows, header_rows or None, emphasised=bold)
