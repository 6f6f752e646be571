"""Reads a question set: JSON Lines, or a table with the columns question, material and perhaps evidence."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from rapidfuzz import process

from ragcore.errors import InvalidInput
from ragcore.evaluation.cases import Case
from ragcore.evaluation.records import Columns, question_of, read_records, refuse_faults, text_of
from ragcore.evaluation.sheets import without_guard

COLUMNS = Columns(needed=("question", "material"), optional=("course",), lists=("evidence",))
NO_MATERIAL = {"", "-", "–", "—", "n/a", "#n/a", "na", "none", "null", "nan", "\\n"}


@dataclass(frozen=True)
class QuestionSet:
    cases: Sequence[Case]
    notes: Sequence[str] = ()


def read_question_set(
    data: bytes, materials: Collection[str], is_own_course: Callable[[str], bool], language: str = ""
) -> QuestionSet:
    """Every row, or InvalidInput that names the bad ones."""
    records, notes = read_records(data, COLUMNS, language)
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
    refuse_faults(faults)
    if not cases:
        raise InvalidInput("Every row names another course." if skipped else "The file holds no questions.")
    skipping = [f"Rows that name another course were skipped: {skipped}."] if skipped else []
    return QuestionSet(cases, [*notes, *skipping])


def _case(fields: Mapping[str, Any], find_material: Callable[[str], str]) -> Case:
    question = without_guard(question_of(fields.get("question")))
    if "material" not in fields:
        raise InvalidInput("'material' is missing. Give null for a question that has no answer.")
    material = find_material(without_guard(text_of(fields["material"], "material")))
    given = fields.get("evidence")
    spans = [without_guard(text_of(span, "evidence")) for span in (given if isinstance(given, list) else [given])]
    evidence = tuple(span for span in spans if span and (material or span.casefold() not in NO_MATERIAL))
    if evidence and not material:
        raise InvalidInput("it has evidence but no material. Name the material, or empty both.")
    return Case(question, bool(material), material, evidence)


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
