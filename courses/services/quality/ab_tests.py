"""Live A/B tests: which student gets which configuration, and how the two arms compare."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from courses.access import Caller
from courses.models import Course, RoutingOutcome, SplitTest
from courses.services.quality import proposals, tested_settings
from courses.storage.outcomes import pseudonym
from ragcore import ConfigurationError, InvalidInput
from ragcore.config.configuration import Layer
from ragcore.evaluation import intervals
from ragcore.index.atomic_folders import digest
from ragcore.values.answer import NO_QUESTION, Status

ARMS = ("a", "b")
FAULTS_IN_A_ROW = 5  # a language model may time out once, and an answer can do without a part
FAILURE_SHOWN = timedelta(days=3)
FEWEST_STUDENTS = 30  # with fewer, only a gross difference would show
_SAMPLED = Q(label_source=RoutingOutcome.LabelSource.SAMPLE) & ~Q(status=Status.REFUSED)
# By name: whether it is a share, what is added up, and the questions that this is over.
_MEASURES = {
    "Answered without a warning": (True, Count("pk", filter=Q(status=Status.ANSWERED)), Count("pk")),
    "Refused": (True, Count("pk", filter=Q(status=Status.REFUSED)), Count("pk")),
    "Right, of the answers in staff's random sample": (
        True,
        Count("pk", filter=_SAMPLED & Q(label=RoutingOutcome.Label.RIGHT)),
        Count("pk", filter=_SAMPLED),
    ),
    "Voted up, of the votes": (True, Count("pk", filter=Q(vote=True)), Count("vote")),
    "A part failed": (True, Count("pk", filter=Q(degraded=True)), Count("pk")),
    "Time a question (ms)": (False, Sum("total_ms"), Count("pk")),
    "Tokens of context a question": (False, Sum("context_tokens"), Count("pk")),
    "Cost of 1,000 questions (USD)": (False, Sum("usd") * 1000, Count("pk")),
}


@dataclass(frozen=True)
class Measure:
    name: str
    is_share: bool
    a: intervals.Estimate | None
    b: intervals.Estimate | None
    difference: intervals.Estimate | None

    @property
    def estimates(self) -> list[intervals.Estimate | None]:
        return [self.a, self.b, self.difference]

    @property
    def is_clear(self) -> bool:
        return self.difference is not None and (self.difference.low > 0 or self.difference.high < 0)


@dataclass(frozen=True)
class Report:
    students: Sequence[int]  # in each arm
    questions: Sequence[int]
    measures: Sequence[Measure]


def running(course: Course) -> SplitTest | None:
    return SplitTest.objects.filter(course=course, ended_at=None).first()


def assign(course: Course, caller: Caller) -> tuple[Course, str]:
    """The course as it is configured for this caller, and their arm. Staff and unnamed students are in neither."""
    if caller.user and not caller.is_trial and (test := running(course)):
        # Changes that have stopped being valid pause the test for both arms, and fail no question.
        with suppress(ConfigurationError):
            versions = (course, proposals.with_changes(course, test.changes))
            side = int(digest([test.pk, pseudonym(course, caller.user)]), 16) % 2
            if side and (parts := _lasting_faults(test)):
                stop(course, f"{_named(parts)} failed for {FAULTS_IN_A_ROW} questions of B in a row.", failed=True)
            else:
                return versions[side], ARMS[side]
    return course, ""


def _lasting_faults(test: SplitTest) -> list[str]:
    """The parts that B's latest answers all did without, unless A's latest is no better off."""
    worked_out = _outcomes(test).filter(cache_hit="", from_staff=False).order_by("-created_at")
    latest = list(worked_out.filter(arm="b").values_list("degraded", "detail__degraded")[:FAULTS_IN_A_ROW])
    if len(latest) < FAULTS_IN_A_ROW or not all(degraded for degraded, _ in latest):
        return []
    shared = worked_out.filter(arm="a").values_list("detail__degraded", flat=True).first() or ()
    return [part for part in latest[0][1] or () if part not in shared]


def stop_if_to_blame(course: Course, failed_parts: Sequence[str]) -> bool:
    """For a question of arm B that ended in an error. True if it should be asked again, under A."""
    if not (test := running(course)):
        return True  # another question has just stopped it
    if own := [part for part in failed_parts if part.partition(":")[0] in test.changes]:
        stop(course, f"{_named(own)} failed, so that B could not answer a question.", failed=True)
    return bool(own)


def _named(parts: Sequence[str]) -> str:
    """Without their errors, which can quote a question."""
    names = (part.partition(":") for part in parts)
    return "The " + " and the ".join(f"{kind.replace('_', ' ')} {name}".strip() for kind, _, name in names)


def stop(course: Course, why: str, *, failed: bool = False) -> None:
    """Ends the running test, if there is one, with no choice made."""
    course.split_tests.filter(ended_at=None).update(ended_at=timezone.now(), why_stopped=why, failed=failed)


def lately_failed() -> QuerySet[SplitTest]:
    """Of every course."""
    return SplitTest.objects.filter(failed=True, ended_at__gt=timezone.now() - FAILURE_SHOWN)


def has_few_students(course: Course) -> bool:
    named = course.outcomes.filter(trial=False).exclude(student="").values("student").distinct()
    return named[:FEWEST_STUDENTS].count() < FEWEST_STUDENTS


def why_paused(test: SplitTest) -> str:
    try:
        proposals.with_changes(test.course, test.changes)
    except ConfigurationError as error:
        return str(error)
    return ""


def start(course: Course, changes: Layer) -> SplitTest:
    if not changes:
        raise InvalidInput("Change at least one setting, or there is nothing to compare.")
    proposals.validate(course, changes)
    if (before := tested_settings.values_under(course.configuration, changes)) == changes:
        raise InvalidInput("The course has these settings already, so there is nothing to compare.")
    try:
        with transaction.atomic():
            return SplitTest.objects.create(course=course, changes=changes, before=before)
    except IntegrityError:
        raise InvalidInput("This course is already running an A/B test. End that one first.") from None


def end(test: SplitTest, *, adopt: bool) -> None:
    """With `adopt`, everyone gets arm B's configuration from now on."""
    if test.ended_at:
        raise InvalidInput(f"This test has ended already. {test.why_stopped}".strip())
    if adopt:
        proposals.adopt(test.course, test.changes)
    test.ended_at, test.adopted = timezone.now(), adopt
    test.save(update_fields=["ended_at", "adopted"])


def _outcomes(test: SplitTest) -> QuerySet[RoutingOutcome]:
    return RoutingOutcome.objects.filter(
        course=test.course_id, arm__in=ARMS, created_at__range=(test.started_at, test.ended_at or timezone.now())
    ).exclude(reason__in=NO_QUESTION)


def report(test: SplitTest) -> Report:
    totals = [total for _, *pair in _MEASURES.values() for total in pair]
    named = {f"total{place}": total for place, total in enumerate([Count("pk"), *totals])}
    rows = list(_outcomes(test).values("arm", "student").annotate(**named).values_list("arm", *named))
    arms = [[row[1:] for row in rows if row[0] == arm] for arm in ARMS]
    measures = []
    for place, (name, (is_share, *_)) in enumerate(_MEASURES.items()):
        estimate = intervals.share if is_share else intervals.mean
        a, b = (estimate([(row[2 * place + 1], row[2 * place + 2]) for row in arm]) for arm in arms)
        measures.append(Measure(name, is_share, a, b, intervals.difference(a, b)))
    return Report([len(arm) for arm in arms], [sum(row[0] for row in arm) for arm in arms], measures)
