"""The course's matcher, outside a student's question: for the approve form and for grouping."""

import functools
from collections.abc import Iterable

from courses.components import pipeline_for
from courses.models import ApprovedAnswer, Course
from ragcore import Answered, Unavailable
from ragcore.config.components import Components
from ragcore.lookups.matching import match
from ragcore.run import Prices, Run
from ragcore.stages.approved import likeliest
from ragcore.values.approved import Approved
from ragcore.values.trace import Trace


def similar_approved(
    course: Course, question: str, among: Iterable[ApprovedAnswer] | None = None
) -> list[ApprovedAnswer]:
    """Those that the question would get or be offered, the likeliest first, whether students are given them or not."""
    answers = {one.pk: one for one in (course.approved_answers.order_by("-updated_at") if among is None else among)}
    run = Run(pipeline_for(course).components, Prices(), Trace())
    ranked = likeliest(run, question, [Approved(pk, one.questions, one.text) for pk, one in answers.items()])
    return [answers[one.id] for one, chance in ranked if chance >= run.options.matching.suggest]


@functools.lru_cache(maxsize=20_000)  # Review is reloaded after every action
def would_share_an_answer(components: Components, question: str, other: str) -> bool:
    """Raises Unavailable while the matcher does not work, so that its failure is not remembered."""
    run = Run(components, Prices(), Trace())
    (chance,) = match(run, question, [Answered(other, "")])
    if run.trace.degraded:
        raise Unavailable("Questions cannot be compared now.")
    return chance >= run.options.matching.give
