"""Finds the tables on a sheet, and reads CSV and TSV as one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from plugins.parsers.tables import count_column_names, is_header, table_blocks
from ragcore import Block, Document, Locator, SourceFile, decode_text

SEPARATORS = "\t;|,"  # a comma is the likeliest to be part of the text, so it loses a tie
LOOK_AHEAD = 20


@dataclass
class SheetRow:
    number: int
    cells: dict[int, str]  # those that hold something, by column from 1
    bold: bool = False


def read_delimited(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    if declared := re.match(r'"?sep=(.)"?\n', text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = max(SEPARATORS, key=lambda separator: _regularity(text, separator))
    rows = [
        SheetRow(number, {column: _shown(cell) for column, cell in enumerate(record, 1) if cell.strip()})
        for number, record in enumerate(_records(text, separator), 1)
    ]
    return Document(tuple(sheet_blocks(rows)), warnings=warnings)


def _records(text: str, separator: str) -> list[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # Blanks after a closing quote would otherwise count as broken quoting.
    text = re.sub(rf'(?<=[^\s{re.escape(separator)}])" +(?={re.escape(separator)} *"|\n|\Z)', '"', text)
    try:
        return list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:  # a quote that is never closed must not swallow the rows after it
        return [_record(line, separator) for line in text.split("\n")]


def _record(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:
        return line.split(separator)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _regularity(text: str, separator: str) -> float:
    """How many of the first rows the separator splits, and how evenly."""
    start = text[:50_000]
    try:
        records = list(islice(csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True), 200))
    except csv.Error:
        return 0
    widths = Counter(len(record) for record in records if len(record) > 1)
    # Quotes left inside a cell mean that the cells were cut in the wrong places.
    miscut = sum(any(cell.count('"') % 2 for cell in record) for record in records)
    return widths.total() + max(widths.values(), default=0) - 0.5 * miscut


def _shown(cell: str) -> str:
    """Exports write ="007" to keep a spreadsheet from making it 7."""
    return quoted[1] if (quoted := re.fullmatch(r'="([^"]*)"', cell)) else cell.strip()


def sheet_blocks(rows: Sequence[SheetRow]) -> list[Block]:
    blocks = []
    for table in _split_tables([row for row in rows if row.cells]):
        locators = [Locator(cell=f"{_letters(min(row.cells))}{row.number}") for row in table]
        bold = [row.bold for row in table]
        blocks += table_blocks(_grid(table), None, locators, bold, likely_header=max(len(r.cells) for r in table) > 2)
    return blocks


def _grid(rows: Sequence[SheetRow]) -> list[list[str]]:
    columns = sorted({column for row in rows for column in row.cells})
    return [[row.cells.get(column, "") for column in columns] for row in rows]


def _split_tables(rows: Sequence[SheetRow]) -> list[list[SheetRow]]:
    """An empty row alone does not end a table: a new header must follow it."""
    tables: list[list[SheetRow]] = []
    header: SheetRow | None = None  # the current table's first row of several cells
    widest = 0
    for index, row in enumerate(rows):
        after_gap = index > 0 and row.number > rows[index - 1].number + 1
        after_preamble = header is not None and len(tables[-1]) < 8 and 2 == widest < len(row.cells) - 1
        ahead = rows[index : index + LOOK_AHEAD] if after_gap or after_preamble else ()
        if not tables or (header and ahead and _opens_table(ahead, header, after_preamble)):
            tables.append([])
            header, widest = None, 0
        tables[-1].append(row)
        widest = max(widest, len(row.cells))
        header = header or (row if len(row.cells) > 1 else None)
    return tables


def _opens_table(rows: Sequence[SheetRow], previous: SheetRow, after_preamble: bool) -> bool:
    start = next((index for index, row in enumerate(rows[:3]) if len(row.cells) > 1), None)
    if start is None or rows[start].cells == previous.cells:
        return False
    end = next((at for at in range(start + 2, len(rows)) if rows[at].number > rows[at - 1].number + 1), len(rows))
    first, *body = _grid(rows[start:end])
    wider = len(rows[start].cells) > len(previous.cells)
    marked = rows[start].bold or wider or after_preamble or count_column_names(first) >= (1 if start else 2)
    return marked and is_header(first, body, likely=True)


def _letters(column: int) -> str:
    return _letters((column - 1) // 26) + chr(ord("A") + (column - 1) % 26) if column else ""
