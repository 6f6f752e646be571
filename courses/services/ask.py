"""Asking and searching a course. Every way in comes through here."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from django.db.models import QuerySet

from courses.access import STUDENT, Caller
from courses.components import pipeline_for, registry
from courses.models import Course
from courses.services.citations import linker
from courses.services.courses import find_course
from courses.storage.snapshots import IndexReplaced
from courses.storage.store import DatabaseStore
from ragcore.component import Kind
from ragcore.pipeline import Filters
from ragcore.trace import Trace

_Result = TypeVar("_Result")


def ask(
    code: str,
    question: object,
    caller: Caller = STUDENT,
    *,
    among: QuerySet[Course] | None = None,
    filters: Filters = None,
    conversation: str = "",
    use_cache: bool = True,
    explain: bool = False,
    origin: str = "",
) -> dict[str, Any]:
    """The answer as REST gives it.

    `among` holds the courses that the caller may know of. Links start with `origin`, unless the site has a
    public address.
    """
    trace = Trace()

    def attempt() -> dict[str, Any]:
        course = find_course(code, among)
        pipeline = pipeline_for(course)
        store = DatabaseStore(course, pipeline.components, caller, conversation, use_cache)
        answer = pipeline.ask(question, store, filters, trace)
        registry().announce_outcome(course.code, answer.as_dict(link=linker(origin)))
        return answer.as_dict(explain=explain, link=linker(origin))

    return _on_the_active_index(attempt)


def search(
    code: str,
    question: object,
    caller: Caller = STUDENT,
    *,
    among: QuerySet[Course] | None = None,
    filters: Filters = None,
    limit: int = 5,
    origin: str = "",
) -> dict[str, Any]:
    trace = Trace()

    def attempt() -> dict[str, Any]:
        course = find_course(code, among)
        pipeline = pipeline_for(course)
        store = DatabaseStore(course, pipeline.components, caller)
        return pipeline.search(question, store, filters, limit, trace).as_dict(link=linker(origin))

    return _on_the_active_index(attempt)


def _on_the_active_index(attempt: Callable[[], _Result]) -> _Result:
    try:
        return attempt()
    except IndexReplaced:
        return attempt()


def warm_up(course: Course) -> None:
    """Load a course's models and index ahead of its first question, which will report whatever fails here."""
    if course.active_build is None:
        return
    pipeline = pipeline_for(course)
    pipeline.warm_up()
    components = pipeline.components
    with suppress(Exception):
        if opened := DatabaseStore(course, components, Caller(staff=True)).open():
            for name in components.names(Kind.RETRIEVER):
                opened.snapshot.searcher(components.get(Kind.RETRIEVER, name))
