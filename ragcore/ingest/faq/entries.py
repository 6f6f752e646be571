"""Reads an FAQ's entries from tables, JSON Lines and Markdown files."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ragcore.errors import InvalidInput, ParseError
from ragcore.evaluation import records, sheets
from ragcore.ingest.faq.markdown import Placed, markdown_records
from ragcore.text.question_keys import normalised
from ragcore.values.documents import Document, SourceFile

MARKDOWN_ENDINGS = (".md", ".markdown", ".mdx", ".qmd", ".rmd")
ENDINGS = (*MARKDOWN_ENDINGS, ".csv", ".tsv", ".xlsx", ".jsonl", ".json")
TIMES = {"releaseat": "release_at", "withdrawat": "withdraw_at"}
_COLUMNS = records.Columns(("question", "answer"), ("otherwording", *TIMES), ("citedmaterial", "citedtext"))

Reader = Callable[[SourceFile], Document]


@dataclass(frozen=True)
class Entry:
    """What its file has no column for is None or left out, and stays as it is in an answer that exists."""

    place: str  # for messages, such as "Line 4"
    question: str
    answer: str
    other_wordings: Sequence[str] | None
    times: Mapping[str, str]  # as typed
    cited: Sequence[tuple[str, str]] | None  # materials' names, each with a quotation

    @property
    def wordings(self) -> list[str]:
        return [self.question, *(self.other_wordings or ())]


@dataclass(frozen=True)
class Faq:
    entries: Sequence[Entry]
    notes: Sequence[str]


def read_faq(files: Sequence[tuple[str, bytes]], read: Reader, language: str = "") -> Faq:
    """Every entry of these named files, or InvalidInput that names the bad ones."""
    entries, notes, faults = [], [], []
    several = len(files) > 1
    for name, data in files:
        within = f"{name}: " if several else ""
        try:
            rows, own_notes = _rows(name, data, read, language, several)
        except (InvalidInput, ParseError) as fault:
            faults.append(f"{within}{fault}")
            continue
        notes += [f"{within}{note}" for note in own_notes]
        for where, fields in rows:
            place = f"{name}, {where}" if several else where[0].upper() + where[1:]
            try:
                entries.append(_entry(place, fields))
            except InvalidInput as fault:
                faults.append(f"{place}: {fault}")
    records.refuse_faults(faults)
    if not entries:
        raise InvalidInput(" ".join(["No question with an answer was found.", *notes[: records.MOST_FAULTS_SHOWN]]))
    return Faq(entries, notes)


def _rows(
    name: str, data: bytes, read: Reader, language: str, among_others: bool
) -> tuple[list[Placed], Iterable[str]]:
    if not name.casefold().endswith(MARKDOWN_ENDINGS):
        lines, table_notes = records.read_records(data, _COLUMNS, language)
        return [(f"line {line}", fields) for line, fields in lines], table_notes

    def parse(markdown: str) -> Document:
        with TemporaryDirectory() as folder:
            (path := Path(folder, "faq")).write_text(markdown, encoding="utf-8")
            return read(SourceFile(path, re.sub(r"(?i)\.mdx$", ".md", name), language, stands_alone=True))

    text, decoding_notes = records.read_text(data, language)
    rows, notes = markdown_records(text, parse, among_others)
    return rows, (*decoding_notes, *notes)


def _entry(place: str, fields: Any) -> Entry:
    if isinstance(fields, InvalidInput):
        raise fields
    first, *listed = _listed(fields.get("question")) or [""]
    question = records.question_of(_text(first, "question"))
    if not (answer := _text(fields.get("answer"), "answer")):
        raise InvalidInput("the answer is missing.")
    lines = [line for one in _listed(fields.get("otherwording")) for line in _text(one, "wording").splitlines()]
    others = {normalised(text): text for text in map(records.question_of, [*listed, *filter(str.strip, lines)])}
    others.pop(normalised(question), None)
    has_others = listed or "otherwording" in fields
    times = {name: _text(fields[column], "time") for column, name in TIMES.items() if column in fields}
    return Entry(place, question, answer, list(others.values()) if has_others else None, times, _cited(fields))


def _cited(fields: Mapping[str, Any]) -> list[tuple[str, str]] | None:
    if "citedmaterial" not in fields and "citedtext" not in fields:
        return None
    names = [_text(name, "cited material") for name in _listed(fields.get("citedmaterial"))]
    quotes = [_text(quote, "cited text") for quote in _listed(fields.get("citedtext"))]
    if len(names) != len(quotes) or list(map(bool, names)) != list(map(bool, quotes)):
        raise InvalidInput("each 'cited material' needs its 'cited text', and each text its material.")
    return [(name, quote) for name, quote in zip(names, quotes, strict=True) if name]


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: object, name: str) -> str:
    return sheets.without_guard(records.text_of(value, name))
