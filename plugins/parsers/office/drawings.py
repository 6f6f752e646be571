"""The text of shapes, tables, charts and SmartArt, which Office files store alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from plugins.parsers.findings import Findings
from plugins.parsers.office.equations import equation
from plugins.parsers.office.number_formats import format_number
from plugins.parsers.package import Element, Link, Package, attribute, is_true
from plugins.parsers.prose import item_or_paragraph
from plugins.parsers.tables import table_blocks
from plugins.parsers.typography import MONOSPACED, STRUCK_OUT, as_drawn, bullet, numeral, superscript, tidy
from ragcore import Block, BlockKind

NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}


def text_blocks(body: Element, findings: Findings, inherited: Sequence[Element] = ()) -> list[Block]:
    """`inherited` holds the list styles of the layout and the master, nearest first."""
    blocks = []
    counts: dict[int, int] = {}
    for paragraph in body.findall("p") if body is not None else ():
        text = _paragraph_text(paragraph, findings)
        level = int(attribute(paragraph, "pPr", "lvl", "0"))
        fonts = [attribute(run, "rPr/latin", "typeface") for run in paragraph.findall("r") if run.findtext("t").strip()]
        if fonts and all(map(MONOSPACED.search, fonts)):
            blocks.append(Block(BlockKind.CODE, "    " * level + text.rstrip()))
            continue
        if not (text := tidy(text)):
            if blocks and blocks[-1].kind is BlockKind.CODE:
                blocks.append(Block(BlockKind.CODE, ""))
            continue
        styles = [style.find(f"lvl{level + 1}pPr") for style in (*body.findall("lstStyle"), *inherited)]
        setting = _bullet([paragraph.find("pPr"), *styles])
        numbered = setting is not None and setting.tag == "buAutoNum"
        counts = {depth: count for depth, count in counts.items() if depth < level + numbered}
        if numbered:
            counts[level] = counts.get(level, int(setting.get("startAt", "1")) - 1) + 1
            marker = numeral(counts[level], NUMERALS.get(setting.get("type", "")[:7], "1"))
            blocks.append(Block(BlockKind.LIST_ITEM, f"{marker}. {text}"))
        elif paragraph.find(".//oMath") is not None and not fonts:
            blocks.append(Block(BlockKind.FORMULA, text))
        elif setting is not None and setting.tag != "buNone":
            marker = bullet(setting.get("char", ""), attribute(setting.getparent(), "buFont", "typeface"))
            blocks.append(Block(BlockKind.LIST_ITEM, f"{marker} {text}"))
        else:
            blocks.append(item_or_paragraph(text))
    return settle_boxes(join_code(blocks))


def settle_boxes(blocks: list[Block]) -> list[Block]:
    """Square bullets are only an ornament, unless a box is ticked somewhere or a bare tick leads an item among them."""
    marker = "☐" if re.search("(?m)[☑☒]|^✓.*\n❑|^❑.*\n✓", "\n".join(block.text for block in blocks)) else "-"
    return [replace(block, text=block.text.replace("❑ ", f"{marker} ")) for block in blocks]


def join_code(blocks: Sequence[Block]) -> list[Block]:
    """Office stores each line of a listing as a paragraph."""
    joined = []
    for kind, run in groupby(blocks, lambda block: block.kind):
        if kind is BlockKind.CODE:
            joined.append(Block(kind, "\n".join(block.text for block in run).replace("\xa0", " ").strip("\n")))
        else:
            joined += run
    return joined


def _bullet(styles: Sequence[Element]) -> Element:
    settings = (setting for style in styles if style is not None for setting in style)
    return next((setting for setting in settings if setting.tag in ("buNone", "buChar", "buBlip", "buAutoNum")), None)


def _paragraph_text(paragraph: Element, findings: Findings) -> str:
    parts = []
    for child in paragraph:
        if child.tag == "br":
            parts.append("\n")
        elif child.tag not in ("r", "fld"):
            parts += map(equation, child.iter("oMath"))
        elif attribute(child, "rPr", "strike", "noStrike") != "noStrike":
            findings.withhold(STRUCK_OUT)
        else:
            text = as_drawn(child.findtext("t", ""), attribute(child, "rPr/latin", "typeface"))
            symbols = attribute(child, "rPr/sym", "typeface")
            text = "".join(as_drawn(sign, symbols) if "\uf000" <= sign <= "\uf0ff" else sign for sign in text)
            raised = float(attribute(child, "rPr", "baseline", "0").rstrip("%")) > 0
            parts.append(superscript(text) if raised else text.replace("_x000B_", "\n"))
    return "".join(parts)


def graphic_blocks(graphic: Element, package: Package, links: dict[str, Link], findings: Findings) -> Iterator[Block]:
    for node in graphic.findall("*"):
        if node.tag == "tbl":
            yield from _table(node, findings)
        elif node.tag == "chart" and node.get("r_id") in links:
            yield from _chart(package.xml(links[node.get("r_id")].part), findings)
        elif node.tag == "relIds" and node.get("r_dm") in links:
            for body in package.xml(links[node.get("r_dm")].part).findall("ptLst/pt/t"):
                if text := " ".join(block.text for block in text_blocks(body, findings)):
                    yield Block(BlockKind.LIST_ITEM, f"- {text}")
        elif next(node.iter("oleObj"), None) is not None:
            warn_of_embedded_object(findings)


def warn_of_embedded_object(findings: Findings) -> None:
    findings.warn("An embedded object, such as an old-style equation, was not read. Retype it, or upload a PDF too.")


def _table(table: Element, findings: Findings) -> list[Block]:
    rows: list[list[str]] = []
    bold = []
    for row in table.findall("tr"):
        texts = []
        for column, cell in enumerate(row.findall("tc")):
            if is_true(cell.get("vMerge")) and rows and column < len(rows[-1]):
                texts.append(rows[-1][column])
            else:
                blocks = [] if is_true(cell.get("hMerge")) else text_blocks(cell.find("txBody"), findings)
                texts.append(" ".join(block.text for block in blocks))
        rows.append(texts)
        across = attribute(row, "tc", "gridSpan") == str(len(texts))
        bold.append(across or all(is_true(attribute(run, "rPr", "b")) for run in row.iter("r")))
    # Every new table has its header row switched on, so the switch is only a hint.
    return table_blocks(rows, emphasised=bold, likely_header=is_true(attribute(table, "tblPr", "firstRow")))


def _chart(chart: Element, findings: Findings) -> Iterator[Block]:
    for title in chart.findall(".//title/tx/rich"):
        yield from text_blocks(title, findings)
    columns: list[tuple[dict[str, str], str, dict[str, str]]] = []  # each series' categories, name and values
    for series in chart.xpath(".//ser[not(ancestor::extLst)]"):
        categories = _points(series, "cat|xVal") or (columns[-1][0] if columns else {})
        columns.append((categories, series.findtext("tx//v", ""), _points(series, "val|yVal")))
    for labels, group in groupby(columns, lambda column: column[0]):
        _, names, values = zip(*group, strict=True)
        for index in sorted(set().union(*values), key=int):
            yield Block.table_row([points.get(index, "") for points in (labels, *values)], ["", *names])


def _points(series: Element, path: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for data in series.xpath(path):
        code = data.findtext(".//formatCode")
        for point in data.iter("pt"):
            value = point.findtext("v", "")
            if code and point.getparent().tag.startswith("num") and value.lstrip("-")[:1].isdigit():
                value = format_number(float(value), code)
            points.setdefault(point.get("idx", "0"), value)
    return points
