"""What may be amiss with a course's labels."""

import itertools
from collections.abc import Sequence

from courses.models import Course
from courses.services.students.citations import indexed_passages
from ragcore.evaluation.cases import Case, held_spans

QUESTIONS_NAMED = 3


def without_evidence(course: Course, cases: Sequence[Case]) -> list[Case]:
    """Those whose evidence is not in the text that was read from their material. One not yet read is passed over."""
    lacking: list[Case] = []
    with_evidence = sorted((case for case in cases if case.material and case.evidence), key=lambda case: case.material)
    for material, group in itertools.groupby(with_evidence, key=lambda case: case.material):
        passages = indexed_passages().filter(version__material__course=course, version__material__name=material)
        if text := "\n".join(passages.order_by("number").values_list("text", flat=True)):
            own = list(group)
            held = held_spans(text, {span for case in own for span in case.evidence})
            lacking += [case for case in own if held.isdisjoint(case.evidence)]
    return lacking


def evidence_warnings(course: Course, cases: Sequence[Case]) -> list[str]:
    if not (lacking := without_evidence(course, cases)):
        return []
    named = ", ".join(f"“{case.question[:80]}” ({case.material})" for case in lacking[:QUESTIONS_NAMED])
    more = f" and {len(lacking) - QUESTIONS_NAMED:,} more" if len(lacking) > QUESTIONS_NAMED else ""
    return [f"The evidence is not in the material for {named}{more}, so even a right answer would count as wrong."]
