"""Reads the rows of a file that staff keep: a table (CSV or XLSX) or JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ragcore.errors import InvalidInput, ParseError
from ragcore.evaluation import sheets
from ragcore.stages.admit import LONGEST, SHORTEST
from ragcore.text.cleaning import clean_text
from ragcore.text.decoding import decode_text

MOST_BYTES = 20_000_000
MOST_FAULTS_SHOWN = 5
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")

Record = tuple[int, Any]  # a line's number, and its fields or what is wrong with it


@dataclass(frozen=True)
class Columns:
    """Names are as `column_name` gives them."""

    needed: tuple[str, ...]
    optional: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()  # may be repeated or numbered, and then give a list of cells

    def is_header(self, cells: Sequence[str]) -> bool:
        return set(self.needed) <= set(map(column_name, cells))


def column_name(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name.casefold()).removesuffix("s")


def read_records(data: bytes, columns: Columns, language: str = "") -> tuple[list[Record], tuple[str, ...]]:
    """The rows, and notes for staff."""
    if data.startswith(_OLD_EXCEL):
        raise InvalidInput("This is an old or password-protected Excel file. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04") and len(data) <= MOST_BYTES:
        return list(_table_records(sheets.workbook_table(data, columns.is_header), columns)), ()
    text, notes = read_text(data, language)
    bare = re.sub(r"(?m)^[ \t]*(#|//).*", "", _FENCE.sub("", text))  # fences and comments come along with pasted JSON
    if re.match(r"\s*\[?\s*\{", bare):
        return list(_json_records(bare)), notes
    text = re.sub(r"\n[ \t]*```\s*\Z", "", text)  # any other fence may be part of a cell
    return list(_table_records(sheets.text_table(text, columns.is_header), columns)), notes


def read_text(data: bytes, language: str) -> tuple[str, tuple[str, ...]]:
    if len(data) > MOST_BYTES:
        raise InvalidInput(f"The file is over {MOST_BYTES // 1_000_000} MB. Split it.")
    try:
        text, notes = decode_text(data, language)
    except ParseError:
        raise InvalidInput("This file is not text. Save it as CSV, XLSX or JSON Lines.") from None
    if not text.strip():
        raise InvalidInput("The file is empty.")
    return text, notes


def refuse_faults(faults: Sequence[str]) -> None:
    if faults:
        more = len(faults) - MOST_FAULTS_SHOWN
        raise InvalidInput(" ".join(faults[:MOST_FAULTS_SHOWN]) + (f" And {more} more." if more > 0 else ""))


def text_of(value: object, name: str) -> str:
    if isinstance(value, dict | list | bool):
        raise InvalidInput(f"the {name} must be text.")
    return "" if value is None else clean_text(str(value)).strip()


def question_of(value: object) -> str:
    question = " ".join(text_of(value, "question").split())
    if not SHORTEST <= len(question) <= LONGEST:
        raise InvalidInput(
            f"the question needs {SHORTEST} to {LONGEST:,} characters." if question else "the question is missing."
        )
    return question


def _json_records(text: str) -> Iterator[Record]:
    """Objects one after another, so also those of an indented file or of one array."""
    decoder, between, end, line, start = json.JSONDecoder(), re.compile(r"[^\s,\[\]]"), 0, 1, 0
    while found := between.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            value, end = None, text.find("\n", start) % (len(text) + 1)
        if isinstance(value, dict):
            yield line, {column_name(name): field for name, field in value.items()}
        else:
            yield line, InvalidInput("this is not a whole JSON object.")


def _table_records(table: Sequence[sheets.Row], columns: Columns) -> Iterator[Record]:
    if not table:
        raise InvalidInput(f"No row names the columns. The table needs {' and '.join(map(repr, columns.needed))}.")
    (line, header), *rows = table
    names = [column_name(cell) for cell in header]
    if twice := [name for name in (*columns.needed, *columns.optional) if names.count(name) > 1]:
        raise InvalidInput(f"Line {line}: there are two columns called '{twice[0]}'. Remove or rename one.")
    for line, cells in rows:
        if not any(cells) or columns.is_header(cells):
            continue
        if any(cells[len(names) :]):
            yield line, InvalidInput('it has more cells than the header. Put text that holds the separator in "…".')
            continue
        fields: dict[str, Any] = {}
        for name, cell in zip(names, cells + [""] * len(names), strict=False):
            if (listed := name.rstrip("0123456789")) in columns.lists:
                fields.setdefault(listed, []).append(cell)
            else:
                fields[name] = cell
        yield line, fields
