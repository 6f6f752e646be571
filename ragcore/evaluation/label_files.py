"""Reads a question set: JSON Lines, or a table with the columns question, material and perhaps evidence."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from rapidfuzz import process

from ragcore.errors import InvalidInput, ParseError
from ragcore.evaluation import sheets
from ragcore.evaluation.cases import Case
from ragcore.stages.admit import LONGEST, SHORTEST
from ragcore.text.cleaning import clean_text
from ragcore.text.decoding import decode_text

MOST_BYTES = 20_000_000
MOST_FAULTS_SHOWN = 5
COLUMNS = ("question", "material", "evidence", "course")
NO_MATERIAL = {"", "-", "–", "—", "n/a", "#n/a", "na", "none", "null", "nan", "\\n"}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"

Record = tuple[int, Any]  # a line's number, and its fields or what is wrong with it


@dataclass(frozen=True)
class QuestionSet:
    cases: Sequence[Case]
    notes: Sequence[str] = ()


def read_question_set(
    data: bytes, materials: Collection[str], is_own_course: Callable[[str], bool], language: str = ""
) -> QuestionSet:
    """Every row, or InvalidInput that names the bad ones."""
    records, notes = _records(data, language)
    find_material = _MaterialFinder(materials)
    cases, faults, skipped = [], [], 0
    for line, fields in records:
        try:
            if isinstance(fields, InvalidInput):
                raise fields
            if (course := str(fields.get("course") or "").strip()) and not is_own_course(course):
                skipped += 1
            else:
                cases.append(_case(fields, find_material))
        except InvalidInput as fault:
            faults.append(f"Line {line}: {fault}")
    if faults:
        more = len(faults) - MOST_FAULTS_SHOWN
        raise InvalidInput(" ".join(faults[:MOST_FAULTS_SHOWN]) + (f" And {more} more." if more > 0 else ""))
    if not cases:
        raise InvalidInput("Every row names another course." if skipped else "The file holds no questions.")
    skipping = [f"Rows that name another course were skipped: {skipped}."] if skipped else []
    return QuestionSet(cases, [*notes, *skipping])


def _records(data: bytes, language: str) -> tuple[list[Record], tuple[str, ...]]:
    if len(data) > MOST_BYTES:
        raise InvalidInput(f"The file is over {MOST_BYTES // 1_000_000} MB. Split it.")
    if data.startswith(_OLD_EXCEL):
        raise InvalidInput("This is an old or password-protected Excel file. Save it as XLSX or CSV.")
    if data.startswith(b"PK\x03\x04"):
        return list(_table_records(sheets.workbook_table(data, _is_header))), ()
    try:
        text, notes = decode_text(data, language)
    except ParseError:
        raise InvalidInput("This file is not text. Save it as CSV, XLSX or JSON Lines.") from None
    if not text.strip():
        raise InvalidInput("The file is empty.")
    text = re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text)  # fences come along with pasted text
    bare = re.sub(r"(?m)^[ \t]*(#|//).*", "", text)  # and so do comments, with JSON
    if re.match(r"\s*\[?\s*\{", bare):
        return list(_json_records(bare)), notes
    return list(_table_records(sheets.text_table(text, _is_header))), notes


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
            yield line, {_column(name): field for name, field in value.items()}
        else:
            yield line, InvalidInput("this is not a whole JSON object.")


def _column(name: str) -> str:
    return re.sub(r"\(.*\)|[\W_]", "", name.casefold()).removesuffix("s")


def _is_header(cells: Sequence[str]) -> bool:
    return {"question", "material"} <= set(map(_column, cells))


def _table_records(table: Sequence[sheets.Row]) -> Iterator[Record]:
    if not table:
        raise InvalidInput(
            "No row names the columns. The table needs 'question' and 'material', and may have 'evidence'."
        )
    (line, header), *rows = table
    names = [_column(cell) for cell in header]
    if twice := [name for name in COLUMNS if name != "evidence" and names.count(name) > 1]:
        raise InvalidInput(f"Line {line}: there are two columns called '{twice[0]}'. Remove or rename one.")
    for line, cells in rows:
        if not any(cells) or _is_header(cells):
            continue
        if any(cells[len(names) :]):
            yield line, InvalidInput('it has more cells than the header. Put text that holds the separator in "…".')
            continue
        pairs = list(zip(names, cells, strict=False))
        evidence = [cell for name, cell in pairs if re.fullmatch(r"evidence\d*", name)]
        yield line, {"material": "", **dict(pairs), "evidence": evidence}


def _case(fields: Mapping[str, Any], find_material: Callable[[str], str]) -> Case:
    question = " ".join(_text(fields.get("question"), "question").split())
    if not SHORTEST <= len(question) <= LONGEST:
        raise InvalidInput(
            f"the question needs {SHORTEST} to {LONGEST:,} characters." if question else "the question is missing."
        )
    if "material" not in fields:
        raise InvalidInput("'material' is missing. Give null for a question that has no answer.")
    material = find_material(_text(fields["material"], "material"))
    given = fields.get("evidence")
    spans = [_text(span, "evidence") for span in (given if isinstance(given, list) else [given])]
    evidence = tuple(span for span in spans if span and (material or span.casefold() not in NO_MATERIAL))
    if evidence and not material:
        raise InvalidInput("it has evidence but no material. Name the material, or empty both.")
    return Case(question, bool(material), material, evidence)


def _text(value: object, name: str) -> str:
    if isinstance(value, dict | list | bool):
        raise InvalidInput(f"the {name} must be text.")
    return "" if value is None else clean_text(str(value)).strip()


class _MaterialFinder:
    """Takes a name in any letter case, and without its folder or ending where only one material fits."""

    def __init__(self, materials: Collection[str]) -> None:
        self._materials = materials
        self._by_form: dict[str, set[str]] = {}
        for name in materials:
            path = PurePosixPath(self._folded(name))
            for form in (str(path), path.name, path.stem):
                self._by_form.setdefault(form, set()).add(name)

    @staticmethod
    def _folded(name: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").split())

    def __call__(self, name: str) -> str:
        if name in self._materials:
            return name
        folded = self._folded(name)
        fitting = sorted(self._by_form.get(folded) or self._by_form.get(PurePosixPath(folded).name) or ())
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InvalidInput(f"'{name[:100]}' could be {' or '.join(fitting[:3])}. Give the whole name.")
        if name.casefold() in NO_MATERIAL:
            return ""
        close = process.extractOne(name, list(self._materials), score_cutoff=80)
        hint = f" Did you mean '{close[0]}'?" if close else ""
        raise InvalidInput(f"the course has no material called '{name[:100]}'.{hint}")
