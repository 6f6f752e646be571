"""The questions that calibration and evaluation ask: imported sets, staff's labels and students' past questions."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from courses import access
from courses.models import Course, LabelledQuestion, Material, RoutingOutcome
from courses.models.course import fold_code
from courses.services.quality import label_checks
from ragcore import InvalidInput
from ragcore.calibration.setup import same_generator
from ragcore.evaluation.cases import Case, JudgedAnswer
from ragcore.evaluation.label_files import QuestionSet, read_question_set
from ragcore.evaluation.records import MOST_BYTES
from ragcore.values.answer import NO_QUESTION, Status

Label = RoutingOutcome.Label
_COLUMNS = ("pk", "question", "created_at", "status", "label", "setup", "detail__answer", "detail__citations")
_REPEATS = 20  # how many times more rows than distinct questions are looked through


def read(course: Course, name: str, data: bytes) -> QuestionSet:
    materials = set(course.materials.values_list("name", flat=True))
    language = course.active_build.language if course.active_build else course.language
    try:
        labels = read_question_set(data, materials, lambda code: fold_code(code) == course.folded_code, language)
    except InvalidInput as error:
        raise InvalidInput(f"{name} was not taken. {error}") from None
    return replace(labels, notes=[*labels.notes, *label_checks.evidence_warnings(course, labels.cases)])


def read_path(course: Course, path: Path) -> QuestionSet:
    try:
        with path.open("rb") as file:
            return read(course, path.name, file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from None


def store(course: Course, cases: Sequence[Case]) -> int:
    """Adds them all or none, and says how many distinct questions they are. A question's last label holds."""
    rows = [
        LabelledQuestion(course=course, key=c.key, question=c.question, material=c.material, evidence=list(c.evidence))
        for c in distinct(reversed(cases))
    ]
    LabelledQuestion.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["course", "key"], update_fields=["question", "material", "evidence"]
    )
    return len(rows)


def imported(course: Course) -> list[Case]:
    rows = LabelledQuestion.objects.filter(course=course).order_by("key")
    return [Case(row.question, bool(row.material), row.material, tuple(row.evidence)) for row in rows]


def forget_imported(course: Course) -> int:
    return LabelledQuestion.objects.filter(course=course).delete()[0]


def askable(course: Course, cases: Sequence[Case]) -> list[Case]:
    """A question on a material that is yet to be released is asked on that day. Those on hidden ones are dropped."""
    now = timezone.now()
    scheduled = course.materials.filter(override=Material.Override.NONE)
    releases = {material.name: at for material in scheduled if (at := material.opens_at) and at > now}
    visible = {
        at: set(access.visible_materials(access.Caller(at=at)).filter(course=course).values_list("name", flat=True))
        for at in {releases.get(case.material) for case in cases}
    }
    dated = [replace(case, at=releases.get(case.material)) for case in cases]
    return [case for case in dated if not case.material or case.material in visible[case.at]]


def for_calibration(course: Course, setup: str, unstored: Sequence[Case] = ()) -> list[Case]:
    """Only labels that can support the bound, each question once, in the order of their keys."""
    drawn = _labelled(course).filter(label_source=RoutingOutcome.LabelSource.SAMPLE)
    # A label judges an answer's words, and says nothing of what another generator would write.
    sampled = [_case(row) for row in drawn.values(*_COLUMNS) if same_generator(row["setup"], setup)]
    cases = distinct([*askable(course, [*reversed(unstored), *imported(course)]), *sampled])
    return sorted(cases, key=lambda case: case.key)


def labelled(course: Course, most: int) -> list[Case]:
    judged = map(_case, _labelled(course).values(*_COLUMNS)[: _REPEATS * most])
    return sorted(distinct([*askable(course, imported(course)), *judged]), key=lambda case: case.key)[:most]


def past(course: Course, most: int) -> list[Case]:
    return distinct(map(_case, _asked(course).values(*_COLUMNS)[: _REPEATS * most]))[:most]


def distinct(cases: Iterable[Case]) -> list[Case]:
    """The first of each question. A hundred students who get one cached answer are one piece of evidence."""
    first: dict[str, Case] = {}
    for case in cases:
        first.setdefault(case.key, case)
    return list(first.values())


def _asked(course: Course) -> QuerySet[RoutingOutcome]:
    """What the pipeline itself answered to students, in working order; the newest first."""
    own = course.outcomes.filter(trial=False, degraded=False, from_staff=False, detail__isnull=False)
    return own.exclude(question="").exclude(reason__in=NO_QUESTION).order_by("-pk")


def _labelled(course: Course) -> QuerySet[RoutingOutcome]:
    # A near hit's label judges the answer to another wording.
    return _asked(course).exclude(label="").exclude(cache_hit="near")


def _case(row: dict[str, Any]) -> Case:
    """Asked as of its own day, so that what has been released since does not change the right answer."""
    case, label = Case(row["question"], at=row["created_at"], outcome=row["pk"]), row["label"]
    if not label:
        return case
    if label == Label.SHOULD_REFUSE or row["status"] == Status.REFUSED:
        return replace(case, answerable=label == Label.WRONG)
    quotes = tuple(citation["quote"] for citation in row["detail__citations"])
    judged = JudgedAnswer(row["detail__answer"], quotes, right=label == Label.RIGHT)
    return replace(case, answerable=judged.right or None, judged=judged)
