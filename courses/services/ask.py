"""Asking and searching a course. Every way in comes through here."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.db.models import QuerySet

from courses.access import STUDENT, Caller
from courses.components import pipeline_for, registry
from courses.models import Course
from courses.services.course.courses import find_course
from courses.services.course.plugins import noting_failures
from courses.services.quality import ab_tests
from courses.services.students.addresses import identified
from courses.services.students.citations import linker
from courses.services.students.rate_limits import Meter
from courses.storage.snapshots import IndexReplaced
from courses.storage.store import DatabaseStore
from courses.storage.visible import visible_to
from ragcore import Unavailable
from ragcore.extension.component import Kind
from ragcore.pipeline import Filters
from ragcore.values.answer import Answer
from ragcore.values.answer_stream import Answering
from ragcore.values.trace import Trace

Event = tuple[str, dict[str, Any]]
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
    meter: Meter | None = None,
) -> dict[str, Any]:
    """The answer as REST gives it.

    `among` holds the courses that the caller may know of. Links start with `origin`, unless the site has a
    public address. Without a `meter`, no limit applies.
    """
    trace = Trace()

    def attempt(course: Course) -> dict[str, Any]:
        with _answering(course, question, caller, filters, conversation, use_cache, trace) as (answering, _):
            answer = answering.finish()
        return _announced(course, answer, origin, explain=explain)

    return _on_the_active_index(attempt, _admitted(code, among, caller, meter))


def ask_stream(
    code: str,
    question: object,
    caller: Caller = STUDENT,
    *,
    among: QuerySet[Course] | None = None,
    filters: Filters = None,
    conversation: str = "",
    use_cache: bool = True,
    origin: str = "",
    meter: Meter | None = None,
) -> Generator[Event, None, None]:
    """One or more "sentence" events, and then the "answer", which replaces them: a model can fail part-way.

    Once a material has been hidden, no more sentences are sent; if the answer rests on it, it is worked out anew.
    Closing this stops the writing, and records the outcome with what it cost.
    """
    trace, written = Trace(), False

    def attempt(course: Course) -> Generator[Event, None, None]:
        nonlocal written
        streams = not written
        with _answering(course, question, caller, filters, conversation, use_cache, trace) as (answering, store):
            try:
                for sentence in answering:
                    if streams := streams and not store.hidden_meanwhile():
                        written = True
                        yield "sentence", {"text": sentence}
            except GeneratorExit:
                with suppress(IndexReplaced):
                    _announced(course, answering.stop(), origin)
                raise
        answer = _announced(course, answering.finish(), origin)
        if not written:
            yield "sentence", {"text": answer["answer"]}
        yield "answer", answer

    try:
        yield from attempt(_admitted(code, among, caller, meter))
    except IndexReplaced:
        yield from attempt(find_course(code, among))


def watch(course: Course) -> Callable[[Sequence[dict[str, Any]]], list[bool]]:
    """For students' answers that wait to be sent together. Call the result with them, to learn which still hold."""
    before = visible_to(STUDENT, course).materials

    def still_hold(answers: Sequence[dict[str, Any]]) -> list[bool]:
        now = visible_to(STUDENT, course).materials
        names = {material.name for material in now.values()} - {
            before[gone].name for gone in before.keys() - now.keys()
        }
        parts = ("citations", "context", "related")
        return [all(shown["material"] in names for part in parts for shown in one.get(part, ())) for one in answers]

    return still_hold


def _admitted(code: str, among: QuerySet[Course] | None, caller: Caller, meter: Meter | None) -> Course:
    course = find_course(code, among)
    if meter:
        meter.count(course, caller)
    return course


@contextmanager
def _answering(
    course: Course, question: object, caller: Caller, filters: Filters, conversation: str, use_cache: bool, trace: Trace
) -> Iterator[tuple[Answering, DatabaseStore]]:
    course, arm = ab_tests.assign(course, caller)
    pipeline = pipeline_for(course)
    store = DatabaseStore(course, pipeline.components, caller, conversation, use_cache, arm)
    try:
        with noting_failures(course, trace):
            yield pipeline.stream(question, store, filters, trace), store
    except Unavailable as error:
        if arm != "b" or isinstance(error, IndexReplaced) or not ab_tests.stop_if_to_blame(course, trace.degraded):
            raise
        trace.degraded.clear()
        trace.failures.clear()
        raise IndexReplaced from error  # so it is asked again, under the course's own settings


def _announced(course: Course, answer: Answer, origin: str, *, explain: bool = False) -> dict[str, Any]:
    cited = answer.reply.citations

    def shown(explain: bool) -> dict[str, Any]:
        fields = answer.as_dict(explain=explain, link=linker(origin, cited))
        return fields | {"citations": identified(fields["citations"], [one.source for one in cited])}

    if registry().has_listeners:
        registry().announce_outcome(course.code, shown(False))
    return shown(explain)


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

    def attempt(course: Course) -> dict[str, Any]:
        pipeline = pipeline_for(course)
        store = DatabaseStore(course, pipeline.components, caller)
        with noting_failures(course, trace):
            findings = pipeline.search(question, store, filters, limit, trace)
        store.confirm(findings.passages)
        return findings.as_dict(link=linker(origin))

    return _on_the_active_index(attempt, find_course(code, among))


def _on_the_active_index(attempt: Callable[[Course], _Result], course: Course) -> _Result:
    try:
        return attempt(course)
    except IndexReplaced:
        return attempt(find_course(course.code, Course.objects.filter(pk=course.pk)))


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
