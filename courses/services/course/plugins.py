"""What is installed, which courses use it, and what has gone wrong with it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import F
from django.utils import timezone

from courses.components import configuration_of, registry
from courses.models import ComponentFailure, Course
from ragcore import ConfigurationError
from ragcore.config.configuration import Choice, validated
from ragcore.config.option_listing import OptionLine, option_lines
from ragcore.extension.component import Kind
from ragcore.extension.registry import Registered
from ragcore.text.cleaning import clean_text
from ragcore.values.trace import Trace

logger = logging.getLogger(__name__)

FAILURES_KEPT = timedelta(days=3)
ERROR_LENGTH = 500
FALLBACKS = {
    Kind.MATCHER: "Approved and saved answers are found only by their own words.",
    Kind.QUERY_SCORER: "Questions take the standard route.",
    Kind.ROUTER: "Questions take the standard route.",
    Kind.EMBEDDER: "Only searches by wording work, and new materials cannot be indexed.",
    Kind.RETRIEVER: "The course's other retrievers are used. If none works, questions get an error.",
    Kind.RANKER: "Passages are ordered by the search and the reranker alone.",
    Kind.RERANKER: "Answers carry a caveat at best.",
    Kind.EVIDENCE_SCORER: "Answers carry a caveat at best.",
    Kind.GENERATOR: "Answers are quoted from the materials.",
    Kind.PARSER: "Files that need it cannot be read.",
}


@dataclass(frozen=True)
class Installed:
    entry: Registered
    options: list[OptionLine]
    courses: list[str]  # their codes

    @property
    def kind_in_words(self) -> str:
        return self.entry.kind.replace("_", " ")


@dataclass(frozen=True)
class Problem:
    course: Course
    kind: Kind
    name: str
    why: str
    package: str = ""  # unknown once it is uninstalled
    count: int = 0  # questions affected; 0 for a problem that shows without one
    last_at: datetime | None = None

    @property
    def part(self) -> str:
        origin = f" from {self.package}" if self.package else ""
        return f"{self.kind.replace('_', ' ')} '{self.name}'{origin}"

    @property
    def fallback(self) -> str:
        return FALLBACKS[self.kind]


def installed(courses: Iterable[Course]) -> list[Installed]:
    """Every component in the order of the pipeline, with those of these courses that use it. Each uses every parser."""
    users: dict[tuple[Kind, str], list[str]] = {}
    for course in courses:
        chosen = {(kind, choice.name) for kind, choice in _choices(course)}
        chosen |= {(Kind.SOURCE, name) for name in course.sources.values_list("kind", flat=True)}
        for key in chosen | {(entry.kind, entry.name) for entry in registry().components(Kind.PARSER)}:
            users.setdefault(key, []).append(course.code)
    return [
        Installed(entry, option_lines(entry.component.Options), users.get((kind, entry.name), []))
        for kind in Kind
        for entry in registry().components(kind)
    ]


def problems(course: Course) -> list[Problem]:
    """Of the components that the course uses now: those that cannot be built, and those that failed lately."""
    since = timezone.now() - FAILURES_KEPT
    recent = [failure for failure in course.component_failures.all() if failure.last_at > since]  # may be prefetched
    failures = {(failure.kind, failure.name): failure for failure in recent}
    packages = {(entry.kind, entry.name): entry.package for entry in registry().components()}
    found = []
    for kind, choice in _choices(course):
        package = packages.get((kind, choice.name), "")
        if why := _why_unusable(kind, choice):
            found.append(Problem(course, kind, choice.name, why, package))
        elif failure := failures.get((kind, choice.name)):
            found.append(Problem(course, kind, choice.name, failure.error, package, failure.count, failure.last_at))
    return found


def _choices(course: Course) -> list[tuple[Kind, Choice]]:
    return [(kind, choice) for kind, choices in configuration_of(course).components.items() for choice in choices]


def _why_unusable(kind: Kind, choice: Choice) -> str:
    try:
        component = registry().get(kind, choice.name)
    except ConfigurationError:
        failed = ", ".join(dict.fromkeys(failure.package for failure in registry().failures))
        return (
            f"It is not installed, or is in a plugin that did not load ({failed})."
            if failed
            else "It is not installed."
        )
    try:
        validated(component.Options, choice.options)
    except ConfigurationError as error:
        return f"The course's options do not suit the installed version ({str(error).removesuffix('.')})."
    return ""


@contextmanager
def noting_failures(course: Course, trace: Trace) -> Iterator[None]:
    """Keep why each component in the trace failed, even if the question ends in an error and leaves no outcome."""
    try:
        yield
    finally:
        try:
            for part, why in trace.failures.items():
                kind, _, name = part.partition(":")
                if name:
                    _note(course, kind, name, clean_text(why)[:ERROR_LENGTH])
        except DatabaseError:
            logger.warning("A component's failure could not be stored.")


def _note(course: Course, kind: str, name: str, error: str) -> None:
    forget_old_failures()
    latest = {"error": error, "last_at": timezone.now()}
    failure, created = ComponentFailure.objects.get_or_create(course=course, kind=kind, name=name, defaults=latest)
    if not created:
        ComponentFailure.objects.filter(pk=failure.pk).update(count=F("count") + 1, **latest)


def forget_old_failures() -> None:
    ComponentFailure.objects.filter(last_at__lte=timezone.now() - FAILURES_KEPT).delete()


def dismiss_failures(course: Course) -> None:
    ComponentFailure.objects.filter(course=course).delete()
