"""A course's spending, as one row a month that every process shares."""

import functools
from datetime import date

from django.db.models import F, QuerySet
from django.utils import timezone

from courses.models import Course
from courses.models.limits import UNITS_A_DOLLAR, MonthlySpending


def this_month(course: Course) -> date:
    return timezone.localdate(timezone=course.zone).replace(day=1)


def units(usd: float) -> int:
    return round(usd * UNITS_A_DOLLAR)


class DatabaseWallet:
    def __init__(self, course: Course) -> None:
        self._course = course

    @functools.cached_property
    def _row(self) -> QuerySet[MonthlySpending]:
        """Fixed at first use, so that a call which runs past midnight settles where it reserved."""
        row, _ = MonthlySpending.objects.get_or_create(course=self._course, month=this_month(self._course))
        return MonthlySpending.objects.filter(pk=row.pk)

    def reserve(self, usd: float, limit: float) -> bool:
        wanted = units(usd)
        if self._row.filter(spent__lte=units(limit) - wanted).update(spent=F("spent") + wanted, refused=0):
            return True
        self._row.update(refused=wanted)
        return False

    def add(self, usd: float) -> None:
        self._row.update(spent=F("spent") + units(usd))
