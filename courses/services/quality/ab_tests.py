"""Live A/B tests: which student gets which configuration, and how the two arms compare."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import Count, Q, Sum
from django.utils import timezone

from courses.access import Caller
from courses.models import Course, RoutingOutcome, SplitTest
from courses.services.quality import proposals
from courses.storage.outcomes import pseudonym
from ragcore import ConfigurationError, InvalidInput
from ragcore.config.configuration import Layer
from ragcore.evaluation import intervals
from ragcore.index.atomic_folders import digest
from ragcore.values.answer import NO_QUESTION, Status

ARMS = ("a", "b")
_SAMPLED = Q(label_source=RoutingOutcome.LabelSource.SAMPLE) & ~Q(status=Status.REFUSED)
# By name: whether it is a share, what is added up, and the questions that this is over.
_MEASURES = {
    "Answered without a caveat": (True, Count("pk", filter=Q(status=Status.ANSWERED)), Count("pk")),
    "Refused": (True, Count("pk", filter=Q(status=Status.REFUSED)), Count("pk")),
    "Right, of the answers in staff's random sample": (
        True,
        Count("pk", filter=_SAMPLED & Q(label=RoutingOutcome.Label.RIGHT)),
        Count("pk", filter=_SAMPLED),
    ),
    "Voted up, of the votes": (True, Count("pk", filter=Q(vote=True)), Count("vote")),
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
            return versions[side], ARMS[side]
    return course, ""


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
    try:
        with transaction.atomic():
            return SplitTest.objects.create(course=course, changes=changes)
    except IntegrityError:
        raise InvalidInput("This course is already running an A/B test. End that one first.") from None


def end(test: SplitTest, *, adopt: bool) -> None:
    """With `adopt`, everyone gets arm B's configuration from now on."""
    if test.ended_at:
        raise InvalidInput("This test has ended already.")
    if adopt:
        proposals.adopt(test.course, test.changes)
    test.ended_at, test.adopted = timezone.now(), adopt
    test.save(update_fields=["ended_at", "adopted"])


def report(test: SplitTest) -> Report:
    outcomes = RoutingOutcome.objects.filter(
        course=test.course_id, arm__in=ARMS, created_at__range=(test.started_at, test.ended_at or timezone.now())
    ).exclude(reason__in=NO_QUESTION)
    totals = [total for _, *pair in _MEASURES.values() for total in pair]
    named = {f"total{place}": total for place, total in enumerate([Count("pk"), *totals])}
    rows = list(outcomes.values("arm", "student").annotate(**named).values_list("arm", *named))
    arms = [[row[1:] for row in rows if row[0] == arm] for arm in ARMS]
    measures = []
    for place, (name, (is_share, *_)) in enumerate(_MEASURES.items()):
        estimate = intervals.share if is_share else intervals.mean
        a, b = (estimate([(row[2 * place + 1], row[2 * place + 2]) for row in arm]) for arm in arms)
        measures.append(Measure(name, is_share, a, b, intervals.difference(a, b)))
    return Report([len(arm) for arm in arms], [sum(row[0] for row in arm) for arm in arms], measures)
