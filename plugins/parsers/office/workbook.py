"""Reads Excel workbooks from their XML, where a formula that was never calculated can be told from an empty cell."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string, get_column_letter, range_boundaries

from plugins.parsers.findings import Findings
from plugins.parsers.office.drawings import text_blocks
from plugins.parsers.office.number_formats import format_number
from plugins.parsers.package import Element, Package, attribute, is_true, open_package, switch
from plugins.parsers.sheets import SheetRow, sheet_blocks
from plugins.parsers.typography import STRUCK_OUT, one_line, superscript
from ragcore import Block, BlockKind, Document, SourceFile

# These formats follow the settings of whoever opens the sheet, so they are written the one unambiguous way.
LOCAL_FORMATS = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys(range(32, 36), "h:mm"),
    22: "yyyy-mm-dd h:mm",
    44: '"$"#,##0.00;"$"(#,##0.00)',  # openpyxl's code for it lacks its semicolons
}


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        workbook = _Workbook(package)
        return workbook.findings.document(workbook.blocks())


class _Workbook:
    def __init__(self, package: Package) -> None:
        self.package, self.findings = package, Findings()
        self.part, self.root = package.main("workbook")
        self.from_1904 = is_true(attribute(self.root, "workbookPr", "date1904"))
        self.strings = package.linked_xml(self.part, "sharedStrings").findall("si")
        styles = package.linked_xml(self.part, "styles")
        own = {int(entry.get("numFmtId")): entry.get("formatCode") for entry in styles.findall("numFmts/numFmt")}
        codes, fonts = BUILTIN_FORMATS | LOCAL_FORMATS | own, dict(enumerate(styles.findall("fonts/font")))
        self.styles: dict[int, tuple[str, bool, bool]] = {}  # format code, bold, struck out
        for index, style in enumerate(styles.findall("cellXfs/xf")):
            code, font = codes.get(int(style.get("numFmtId", "0")), ""), fonts.get(int(style.get("fontId", "0")))
            self.styles[index] = (code, bool(switch(font, "b")), bool(switch(font, "strike")))

    def blocks(self) -> Iterator[Block]:
        links = self.package.links(self.part)
        for entry in self.root.findall("sheets/sheet"):
            name, part = one_line(entry.get("name", "")), links[entry.get("r_id")].part
            if entry.get("state", "visible") != "visible":
                self.findings.withhold(f"sheet {name} (hidden)")
                continue
            if self.package.linked(part, "comments") or self.package.linked(part, "threadedComment"):
                self.findings.withhold(f"comments on sheet {name}")
            blocks = sheet_blocks(self._rows(self.package.xml(part), name))
            for shape in self.package.linked_xml(part, "drawing").iter("sp"):
                if shape.xpath("ancestor-or-self::*/*/cNvPr[@hidden='1' or @hidden='true']"):
                    self.findings.withhold(f"hidden shapes on sheet {name}")
                else:
                    blocks += text_blocks(shape.find("txBody"), self.findings)
            if blocks:
                yield Block(BlockKind.HEADING, name, level=1)
                yield from blocks

    def _rows(self, sheet: Element, name: str) -> list[SheetRow]:
        hidden_columns = [
            range(int(column.get("min")), int(column.get("max")) + 1)
            for column in sheet.findall("cols/col")
            if _is_hidden(column, "width")
        ]
        rows: dict[int, SheetRow] = {}
        number = 0
        for node in sheet.findall("sheetData/row"):
            number, column = int(node.get("r", number + 1)), 0
            row = SheetRow(number, {}, bold=True)
            for cell in node.findall("c"):
                column = column_index_from_string(cell.get("r").rstrip("0123456789")) if cell.get("r") else column + 1
                if not len(cell):
                    continue
                if _is_hidden(node, "ht"):
                    self.findings.withhold(f"hidden rows of sheet {name}")
                elif any(column in hidden for hidden in hidden_columns):
                    self.findings.withhold(f"column {get_column_letter(column)} of sheet {name} (hidden)")
                else:
                    code, bold, struck = self.styles.get(int(cell.get("s", "0")), ("", False, False))
                    if text := self._shown(cell, code, struck, name).strip():
                        row.cells[column] = text
                        row.bold &= bold
            if row.cells:
                rows[number] = row
        _fill_merged(rows, sheet)
        return list(rows.values())

    def _shown(self, cell: Element, code: str, struck: bool, sheet: str) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v", "")
        if re.fullmatch(";{3}" if kind != "n" else ";{2,3}@?", code):
            self.findings.withhold(f"hidden cells of sheet {sheet}")
            return ""
        if kind == "inlineStr" or (kind == "s" and value):
            return self._rich_text(self.strings[int(value)] if kind == "s" else cell.find("is"), struck)
        if not value:
            if cell.find("f") is not None and kind != "str":
                self.findings.warn(
                    f"Some formulas on sheet {sheet} have no saved result, and were read as empty. "
                    "Open the workbook in a spreadsheet program and save it again."
                )
            return ""
        if struck:
            self.findings.withhold(STRUCK_OUT)
            return ""
        if kind == "b":
            return "TRUE" if is_true(value) else "FALSE"
        if kind == "d":
            stamp = value if "-" in value else f"1899-12-30T{value.lstrip('T')}"
            days = datetime.fromisoformat(stamp).replace(tzinfo=None) - datetime.fromisoformat("1899-12-30")
            return format_number(days / timedelta(days=1), code) if code not in ("", "General") else value
        return format_number(float(value), code, self.from_1904) if kind == "n" else _unescape(value)

    def _rich_text(self, string: Element, struck: bool) -> str:
        parts = []
        for run in () if string is None else (string, *string.findall("r")):
            text = _unescape(run.findtext("t", ""))
            if text and (struck if run.find("rPr") is None else switch(run, "rPr/strike")):
                self.findings.withhold(STRUCK_OUT)
            else:
                parts.append(superscript(text) if attribute(run, "rPr/vertAlign") == "superscript" else text)
        return "".join(parts)


def _is_hidden(line: Element, size: str) -> bool:
    return is_true(line.get("hidden")) or float(line.get(size, "1")) == 0


def _unescape(text: str) -> str:
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda code: chr(int(code[1], 16)), text)


def _fill_merged(rows: dict[int, SheetRow], sheet: Element) -> None:
    """A cell merged downwards belongs to each of its rows. What a merge covers is not shown."""
    last = max(rows, default=0)
    for merge in sheet.findall("mergeCells/mergeCell"):
        left, top, right, bottom = range_boundaries(merge.get("ref"))
        if not (left and top and right and bottom):
            continue
        text = rows[top].cells.get(left) if top in rows else None
        for number in filter(rows.__contains__, range(top, min(bottom, last) + 1)):
            cells = {column: value for column, value in rows[number].cells.items() if not left <= column <= right}
            rows[number].cells = cells | ({left: text} if text else {})
