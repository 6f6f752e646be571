"""Reads OpenDocument text, slides and sheets."""

import io
import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice

from lxml import etree
from lxml.builder import E

from plugins.parsers.findings import Damaged, Findings
from plugins.parsers.office.converted.conversion import Conversion
from plugins.parsers.office.converted.opendocument_pruning import Pruner, is_bold
from plugins.parsers.office.slide_layout import Box, Cover, Shape, is_outside, slide_blocks
from plugins.parsers.office.slides import check_slide_count, deck_document
from plugins.parsers.office.word import margin_blocks
from plugins.parsers.package import PASSWORD, Element, open_package
from plugins.parsers.sheets import SheetRow, sheet_blocks
from plugins.parsers.typography import one_line
from ragcore import Block, BlockKind, Document, ParseError, SourceFile

POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12, "pt": 1, "px": 0.75}
FURNITURE = ("page-number", "date-time", "footer", "header")
NOT_SHAPES = ("notes", "annotation", "forms", "par", "animations", "title", "desc")
MANIFEST = "META-INF/manifest.xml"
NAMESPACE = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
PREFIXES = dict.fromkeys(("document-content", "styles", "body", "text"), "office")
PREFIXES |= {"frame": "drawing", "text-box": "drawing"}
# Only those that lay text out. Others can hold what was pruned, as a cell's value does.
KEPT_ATTRIBUTES = re.compile(r".*\}id|name|style-name|c|.*level.*|start-value|(num|number|continue|restart|is)-.*")
MOST_COLUMNS = 16_384


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        if MANIFEST in package and b"encryption-data" in package.read(MANIFEST):
            raise ParseError(PASSWORD)
        content = package.xml("content.xml")
        styles = package.xml("styles.xml") if "styles.xml" in package else etree.Element("absent")
    pruner = Pruner(content, styles, findings := Findings())
    if (body := content.find("body/text")) is not None:
        margins, path = Pruner(styles, styles, findings), "master-styles/master-page/{}[not(@display='false')]"
        header, footer = (_blocks(styles.xpath(path.format(kind)), margins) for kind in ("header", "footer"))
        return findings.document([*margin_blocks(header), *_blocks([body], pruner), *margin_blocks(footer)])
    if (body := content.find("body/spreadsheet")) is not None:
        return findings.document(block for sheet in body.findall("table") for block in _sheet(sheet, pruner))
    if not (pages := content.findall("body/*/page")):
        raise Damaged("it holds no text, slides or sheets")
    check_slide_count(len(pages), source)
    size = styles.xpath("//page-layout[@name=//master-page/@page-layout-name]/page-layout-properties")
    limits = [max((_points(page.get(name, "")) for page in size), default=0) for name in ("page-width", "page-height")]
    slides = [_slide(page, number, limits, pruner, source.include_notes) for number, page in enumerate(pages, 1)]
    unread = [n for n, page in enumerate(pages, 1) if slides[n - 1] == [] and page.xpath("frame/image")]
    return deck_document([block for slide in slides for block in slide or ()], unread, findings)


def _convert(nodes: list[Element], pruner: Pruner) -> Conversion:
    """anydoc sees only a text document that holds pruned copies of the nodes."""
    pruner.prune(text := E.text(*map(deepcopy, nodes)), {})
    for link in text.iter("a"):
        link.tag = "span"
    # anydoc passes over most shapes, so each becomes a section, or a text box if it is anchored in a paragraph.
    for node in text.xpath("descendant::*[descendant::p or descendant::h]"):  # ".//*" takes quadratic time
        is_inline = node.tag == "span" and node.xpath("ancestor::p|ancestor::h")
        if not is_inline and not re.fullmatch("p|h|(note|list|table).*", node.tag):
            node.tag = "section"
            if node.getparent().tag in ("p", "h", "span"):
                node.tag, node[:] = "frame", [E("text-box", *node)]
    used = {"Outline", *text.xpath(".//list/@style-name")}
    styles = E.styles(*(deepcopy(entry) for entry in pruner.list_styles if entry.get("name", "Outline") in used))
    root = E("document-content", styles, E.body(text))
    for node in root.iter(etree.Element):
        for name in [name for name in node.attrib if not KEPT_ATTRIBUTES.fullmatch(name)]:
            del node.attrib[name]
        node.tag = NAMESPACE % PREFIXES.get(node.tag, "table" if "table" in node.tag else "text") + node.tag
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", etree.tostring(root))
    return Conversion(data.getvalue(), "odt")


def _blocks(nodes: list[Element], pruner: Pruner) -> list[Block]:
    conversion = _convert(nodes, pruner)
    return conversion.read(conversion.document.blocks)


def _slide(page: Element, number: int, size: list[float], pruner: Pruner, with_notes: bool) -> list[Block] | None:
    findings = pruner.findings
    if pruner.style(page).get("visibility") == "hidden":
        findings.withhold(f"slide {number} (hidden)")
        return None
    if page.find("annotation") is not None:
        findings.withhold(f"comments on slide {number}")
    notes = [shape for shape in page.findall("notes/*") if shape.get("class") not in FURNITURE and _has_text(shape)]
    if notes and not with_notes:
        findings.withhold(f"speaker notes of slide {number}")

    def shapes(group: Element) -> Iterator[Shape]:
        for node in (node for node in group if node.tag not in NOT_SHAPES and node.get("class") not in FURNITURE):
            if pruner.is_hidden(node) or (is_outside(_box(node), size) and _has_text(node)):
                findings.withhold(f"hidden shapes on slide {number}")
            else:
                yield from shapes(node) if node.tag in ("g", "a") else [_shape(node, pruner)]

    spoken = [block for shape in notes if with_notes for block in _shape(shape, pruner).blocks]
    return slide_blocks(list(shapes(page)), spoken, number, findings)


def _shape(node: Element, pruner: Pruner) -> Shape:
    look = own = pruner.style(node)
    for opening in node.xpath("(.//p)[1]|(.//p)[1]/span[1]"):
        look = look | pruner.style(opening)
    # On a slide, only its place makes a line a heading.
    blocks = [Block(BlockKind.PARAGRAPH, block.text) if block.level else block for block in _blocks([node], pruner)]
    outline = node.xpath("string(enhanced-geometry/@type)") or node.tag
    cover = Cover.LINE if node.tag in ("line", "connector") or outline == "mso-spt32" else Cover.NONE
    if node.xpath("image[not(../table)]"):
        cover = Cover.OPAQUE if node.xpath("image[@mime-type='image/jpeg']") else Cover.PARTLY
    elif cover is Cover.NONE and own.get("fill", "none") != "none" and re.match(r"100|9\d", own.get("opacity", "100")):
        is_plain = re.search("(?i)rect|ellipse|process|frame$", outline) and not node.get("transform")
        cover = Cover.OPAQUE if is_plain else Cover.PARTLY
    return Shape(
        _box(node),
        blocks,
        is_title=node.get("class") == "title",
        cover=cover,
        bold=is_bold(look),
        size=_points(look.get("font-size", "")) or 18,
        centred=look.get("text-align") == "center",
        middled=own.get("textarea-vertical-align") == "middle",
    )


def _box(node: Element) -> Box:
    spans = []
    moved = re.search(r"translate ?\((\S+) (\S+)\)", node.get("transform", ""))  # a turned shape has no x and y
    for group, (axis, extent) in enumerate((("x", "width"), ("y", "height")), 1):
        start = _points(node.get(axis) or node.get(f"{axis}1") or (moved[group] if moved else ""))
        end = _points(node.get(f"{axis}2")) if node.get(f"{axis}2") else start + _points(node.get(extent, ""))
        spans.append((min(start, end), max(start, end)))
    return tuple(spans)


def _points(length: str) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)(\w\w)", length)
    return float(found[1]) * POINTS.get(found[2], 0) if found else 0


def _has_text(node: Element) -> bool:
    return bool(node.xpath(".//p[normalize-space()]"))


def _sheet(sheet: Element, pruner: Pruner) -> list[Block]:
    name, findings = one_line(sheet.get("name", "")), pruner.findings
    if pruner.style(sheet).get("display") == "false":
        findings.withhold(f"sheet {name} (hidden)")
        return []
    columns = list(islice((c for node in sheet.iter("table-column") for c in [node] * _repeats(node)), MOST_COLUMNS))
    hidden = {at for at, column in enumerate(columns) if pruner.is_hidden(column)}
    for row in sheet.iter("table-row"):
        at = 0
        for cell in row:
            holder = row if row.get("default-cell-style-name") or at >= len(columns) else columns[at]
            cell.set("style-name", cell.get("style-name") or holder.get("default-cell-style-name", ""))
            is_protected = "hidden-and" in pruner.style(cell).get("cell-protect", "")
            is_protected |= bool(cell.get("value")) and not _has_text(cell)
            if (len(cell) or cell.get("value")) and (pruner.is_hidden(row) or is_protected):
                findings.withhold(f"hidden {'cells' if is_protected else 'rows'} of sheet {name}")
                del cell[:]
            at += _repeats(cell)
    for line in sheet.iter("table-row", "table-column"):
        line.set("visibility", "visible")  # emptied, it keeps the others in their places
    conversion, rows = _convert([sheet], pruner), []
    for table in filter(None, (node.table for node in conversion.document.blocks)):
        for number, (texts, bold) in enumerate(conversion.rows(table), 1):
            if any(text and at in hidden for at, text in enumerate(texts)):
                findings.withhold(f"hidden columns of sheet {name}")
            rows.append(SheetRow(number, {at + 1: t for at, t in enumerate(texts) if t and at not in hidden}, bold))
    blocks = sheet_blocks(rows) + _blocks(sheet.findall("shapes"), pruner)
    return [Block(BlockKind.HEADING, name, level=1), *blocks] if blocks else []


def _repeats(node: Element) -> int:
    return min(int(count), MOST_COLUMNS) if (count := node.get("number-columns-repeated", "")).isdecimal() else 1
