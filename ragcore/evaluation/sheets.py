"""Reads the table out of a file, however a spreadsheet saved it."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from ragcore.errors import InvalidInput

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 50
MOST_UNPACKED_BYTES = 200_000_000
_LIKE_A_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")

Row = tuple[int, list[str]]  # the line on which it starts, and its cells
IsHeader = Callable[[Sequence[str]], bool]


def text_table(text: str, is_header: IsHeader) -> list[Row]:
    """The header and the rows below it, or nothing. The separator is the one under which there is a header."""
    lines = text.split("\n")
    for start, line in enumerate(lines[:MOST_TITLE_ROWS]):
        for separator in SEPARATORS:
            if is_header(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])):
                return list(_records("\n".join(lines[start:]), separator, start))
    return []


def _records(text: str, separator: str, skipped: int) -> Iterator[Row]:
    # Spaces after a closing quotation mark. A doubled one is inside its cell.
    text = re.sub(rf'(?<=[^\s"{re.escape(separator)}])((?:"")*") +(?={re.escape(separator)}|\n|\Z)', r"\1", text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, [re.sub(r'\A="(.*)"\Z', r"\1", cell.strip()) for cell in cells]
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise InvalidInput(
            f'Line {line}: a quotation mark is not closed. Put the whole cell in "…", and double any " inside it.'
        ) from None


def workbook_table(data: bytes, is_header: IsHeader) -> list[Row]:
    """The same, from the first sheet of an XLSX file that has such a header."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError("too large")
        sheets = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        tables = (_from_header(sheet.iter_rows(), is_header) for sheet in sheets)
        return next(filter(None, tables), [])
    except Exception:  # openpyxl has no error of its own for a damaged file
        raise InvalidInput("This is not an Excel workbook that can be read. Save it as XLSX or CSV.") from None


def _from_header(values: Iterable[Sequence[Any]], is_header: IsHeader) -> list[Row]:
    rows = [(line, [_shown(cell) for cell in cells]) for line, cells in enumerate(values, 1)]
    return next((rows[at:] for at, (_, cells) in enumerate(rows[:MOST_TITLE_ROWS]) if is_header(cells)), [])


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and cell.number_format.endswith("%"):
        return f"{100 * value:g}%"
    return "" if value is None else str(value).strip()


def with_guard(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _LIKE_A_FORMULA.match(text) else text


def without_guard(text: str) -> str:
    return text.removeprefix("'") if _LIKE_A_FORMULA.match(text) else text
