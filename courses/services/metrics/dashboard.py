"""What the dashboard shows beyond the metrics. Its number of queries does not grow with the course."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, QuerySet, Value
from django.utils import timezone

from courses.models import Course, RoutingOutcome
from courses.services.metrics.totals import first_asked, students_outcomes

MOST_PERIODS = 92


@dataclass
class Period:
    first_day: date
    days: int
    by_status: Counter[str] = field(default_factory=Counter)


def today(course: Course) -> date:
    return timezone.now().astimezone(course.zone).date()


def midnight(course: Course, day: date) -> datetime:
    return datetime.combine(day, time(), course.zone)


def first_day(course: Course) -> date:
    moment = first_asked(course)
    return moment.astimezone(course.zone).date() if moment else today(course)


def by_period(course: Course, first: date, last: date) -> list[Period]:
    """Questions by verdict for each of the course's days; or, over a long stretch, for one or more weeks."""
    days = (last - first).days + 1
    step = 1 if days <= MOST_PERIODS else 7 * math.ceil(days / (7 * MOST_PERIODS))
    periods = [Period(first + timedelta(start), min(step, days - start)) for start in range(0, days, step)]
    # A range of the index for each period. Truncating times to days would call Python once a row on SQLite.
    counts = [_counted(course, period, number) for number, period in enumerate(periods)]
    for status, number, count in counts[0].union(*counts[1:], all=True):
        periods[number].by_status[status] = count
    return periods


def _counted(course: Course, period: Period, number: int) -> QuerySet[Any, Any]:
    start, end = (midnight(course, period.first_day + timedelta(days)) for days in (0, period.days))
    by_status = students_outcomes(course, start, end).values("status").annotate(period=Value(number), count=Count("*"))
    return by_status.values_list("status", "period", "count")


def sample_accuracy(outcomes: QuerySet[RoutingOutcome]) -> dict[str, Counter[str]]:
    """The labels of the random sample, by verdict."""
    labels: dict[str, Counter[str]] = {}
    drawn = outcomes.filter(label_source=RoutingOutcome.LabelSource.SAMPLE)
    for status, label, count in drawn.values_list("status", "label").annotate(Count("pk")):
        labels.setdefault(status, Counter())[label] = count
    return labels


def material_states(course: Course) -> Counter[str]:
    return Counter(dict(course.materials.values_list("current__state").annotate(Count("pk"))))
