"""Adds up the figures of outcomes that never change. The worker stores past days, so that a term needs few rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

import numpy as np
from django.db.models import Aggregate, Count, Q, QuerySet, Sum
from django.utils import timezone

from courses.models import Course, DailyTotals, RoutingOutcome
from courses.models.outcomes import OPERATIONS
from courses.worker import jobs
from ragcore import Action, InvalidInput
from ragcore.values.answer import NO_QUESTION, Status

DAY = timedelta(days=1)
_TIME = np.dtype("<f8")
_SPENT = (
    *("input_tokens", "output_tokens", "usd"),
    *(f"{operation}_{unit}" for operation in OPERATIONS for unit in ("tokens", "usd")),
)
_SEARCHED = Q(cache_hit="", from_staff=False)
# Kinds of outcome, each with the columns that are summed over it. A change here needs DailyTotals emptied.
_KINDS: dict[str, tuple[Q, tuple[str, ...]]] = {
    "all": (Q(), _SPENT),
    "hits": (~Q(cache_hit=""), ("total_ms", "context_tokens", "saved_usd")),
    "searched": (_SEARCHED, ("total_ms",)),
    "given": (_SEARCHED & ~Q(status=Status.REFUSED), ("k", "context_tokens", "fixed_tokens", "saved_usd")),
    "from_staff": (Q(from_staff=True), ()),
    **{action.value: (Q(action=action), ()) for action in Action},
    **{status.value: (Q(status=status), ()) for status in Status},
}


@dataclass(frozen=True)
class Totals:
    sums: dict[str, Counter[str]]  # by kind, and then by column; "rows" is their number
    times_ms: np.ndarray


def students_outcomes(
    course: Course, start: datetime | None = None, end: datetime | None = None
) -> QuerySet[RoutingOutcome]:
    """From `start` up to, but not including, `end`. Staff's trials, and messages that ask nothing, are left out."""
    if start and end and end < start:
        raise InvalidInput("The end of the time range is before its start.")
    bounds = {"created_at__gte": start, "created_at__lt": end}
    questions = course.outcomes.exclude(reason__in=NO_QUESTION)
    return questions.filter(trial=False, **{name: moment for name, moment in bounds.items() if moment})


def totals(course: Course, start: datetime | None, end: datetime | None) -> Totals:
    stored = course.daily_totals.order_by("start")
    days = [day for day in (stored.filter(start__gte=start) if start else stored) if not end or day.start + DAY <= end]
    if not days or not _still_hold(course, days):
        return _added_up(students_outcomes(course, start, end))
    parts = [
        _added_up(students_outcomes(course, start, days[0].start)),
        *(Totals(day.sums, np.frombuffer(day.times_ms, _TIME)) for day in days),
        _added_up(students_outcomes(course, days[-1].start + DAY, end)),
    ]
    sums = {kind: Counter[str]() for kind in _KINDS}
    for part in parts:
        for kind, figures in part.sums.items():
            sums[kind].update(figures)
    return Totals(sums, np.concatenate([part.times_ms for part in parts]))


def _still_hold(course: Course, days: Sequence[DailyTotals]) -> bool:
    """Not if an outcome of theirs has been deleted since, or was recorded late."""
    count = students_outcomes(course, days[0].start, days[-1].start + DAY).count()
    return count == sum(day.sums["all"]["rows"] for day in days)


def _added_up(outcomes: QuerySet[RoutingOutcome]) -> Totals:
    wanted: dict[str, Aggregate] = {}
    for kind, (condition, columns) in _KINDS.items():
        wanted[f"{kind}_rows"] = Count("pk", filter=condition or None)
        wanted |= {f"{kind}_{column}": Sum(column, filter=condition or None) for column in columns}
    found = outcomes.aggregate(**wanted)
    sums = {
        kind: Counter({column: found[f"{kind}_{column}"] or 0 for column in ("rows", *columns)})
        for kind, (_, columns) in _KINDS.items()
    }
    return Totals(sums, np.fromiter(outcomes.values_list("total_ms", flat=True), _TIME))


def ensure_schedule() -> None:
    jobs.ensure_daily("courses.tasks.store_totals", "Add up the past days", timedelta(minutes=10))


def store_past_days(course: Course) -> None:
    days = list(course.daily_totals.defer("times_ms").order_by("start"))
    if days and not _still_hold(course, days):
        course.daily_totals.all().delete()
        days = []
    done, today = days[-1].start + DAY if days else None, _midnight(timezone.now())
    while (first := first_asked(course, done)) and first < today:
        start = _midnight(first)
        day = _added_up(students_outcomes(course, start, done := start + DAY))
        figures = {"sums": day.sums, "times_ms": day.times_ms.tobytes()}
        DailyTotals.objects.get_or_create(course=course, start=start, defaults=figures)


def first_asked(course: Course, since: datetime | None = None) -> datetime | None:
    return students_outcomes(course, since).order_by("created_at").values_list("created_at", flat=True).first()


def _midnight(moment: datetime) -> datetime:
    return datetime.combine(moment.astimezone(UTC).date(), time(), UTC)
