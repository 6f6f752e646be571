"""Looks a question up among the answers that staff approved, which win over everything else."""

import functools

from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.text.question_keys import normalised, readings
from ragcore.values.answer import Answer, Reply, Status
from ragcore.values.approved import Approved
from ragcore.values.query import Action, QueryConfidence, Route

STAFF_ROUTE = Route(Action.USE_CACHE, "The course staff approved an answer to this question.")
RECOGNISED = QueryConfidence(100.0)

_staff_readings = functools.lru_cache(maxsize=10_000)(readings)


def approved_answer(run: Run, question: Question, store: CourseStore) -> Answer | None:
    if not (live := store.approved()):
        return None
    with run.trace.step("approved") as details:
        language, asked = run.components.setup.language, normalised(question.text)
        meant = readings(question.text, language)
        exact = (one for one in live if asked in map(normalised, one.questions))
        reworded = (one for one in live if any(meant & _staff_readings(text, language) for text in one.questions))
        found = next((one for group in (exact, reworded) for one in group if _passes(one, question, store)), None)
        details["found"] = found and found.id
    if found is None:
        return None
    reply = Reply(Status.ANSWERED, found.text, confidence=1.0, citations=found.citations)
    return Answer(question.text, reply, STAFF_ROUTE, RECOGNISED, run.trace, from_staff=True, usage=run.usage)


def _passes(approved: Approved, question: Question, store: CourseStore) -> bool:
    """Whether the question's filters let every citation through."""
    if question.passes is None or not approved.citations:
        return True
    if (course := store.open()) is None:
        return False
    allowed, corpus = course.view.matching(question.passes), course.snapshot.corpus
    for cited in approved.citations:
        own = (corpus.sources == cited.source).nonzero()[0]
        quoted = [position for position in own if cited.text and cited.text in corpus.passages[position].text]
        if not allowed[quoted or own].any():
            return False
    return True
