"""Answers a question about the calendar or the course's structure, ahead of the cache, which never keeps one."""

from dataclasses import replace

from ragcore.lookups.calendar import from_the_calendar
from ragcore.lookups.dating import Sources
from ragcore.lookups.structure import from_the_structure
from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.approved import RECOGNISED
from ragcore.stages.retrieve import allowed_passages
from ragcore.text.english.calendar_questions import CalendarQuestion, calendar_question
from ragcore.text.english.structure import structure_question
from ragcore.values.answer import Answer, Status
from ragcore.values.query import Action, Route

CALENDAR_ROUTE = Route(Action.STANDARD, "It was looked up among the dates in the materials.")
STRUCTURE_ROUTE = Route(Action.STANDARD, "It was looked up in the materials' chapters and headings.")


def looked_up(run: Run, question: Question, store: CourseStore) -> Answer | None:
    """None if it is another kind of question, or the materials do not settle it."""
    if run.components.setup.language != "en":
        return None
    now = store.now
    asked = structure_question(question.text) or calendar_question(question.text, now.date())
    if asked is None or (course := store.open()) is None:
        return None
    allowed, reply = allowed_passages(run, question, course), None
    with run.guarded("look-up", "lookup", "core") as details:
        if isinstance(asked, CalendarQuestion):
            reply, route = from_the_calendar(asked, Sources(course, now), allowed), CALENDAR_ROUTE
        else:
            reply, route = from_the_structure(asked, course, allowed), STRUCTURE_ROUTE
        details["found"] = reply is not None
    if reply is None:
        return None
    # No model has judged it, so it claims the least that its status allows.
    verdict = run.options.verdict
    reply = replace(reply, confidence=verdict.answer if reply.status is Status.ANSWERED else verdict.caveat)
    return Answer(question.text, reply, route, RECOGNISED, run.trace, usage=run.usage)
