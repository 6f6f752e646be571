"""Days and times in lists, where each row is in the time zone of its own course."""

import zoneinfo
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import dateformat, timezone

from courses import access
from courses.models import Course

_FIRST_DAYS: dict[str, tuple[str, Callable[[date], date]]] = {
    "today": ("Today", lambda today: today),
    "week": ("Past 7 days", lambda today: today - timedelta(6)),
    "month": ("This month", lambda today: today.replace(day=1)),
    "year": ("This year", lambda today: today.replace(month=1, day=1)),
}


def on_the_clock(moment: datetime, course: Course) -> str:
    return dateformat.format(moment.astimezone(course.zone), "j M Y, H:i T")


def clock_column(field: str, heading: str) -> Callable[[Any], str]:
    @admin.display(description=heading, ordering=field)
    def column(row: Any) -> str:
        moment = getattr(row, field)
        return on_the_clock(moment, row.course) if moment else ""

    column.__name__ = f"local_{field}"
    return column


class AskedSince(admin.SimpleListFilter):
    """Django's own filter would begin each day at the site's midnight."""

    title, parameter_name = "when it was asked", "since"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(key, name) for key, (name, _) in _FIRST_DAYS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if (chosen := self.value()) is None:
            return queryset
        within = Q(pk__in=[])
        names = access.staffed_courses(request.user).order_by().values_list("time_zone", flat=True).distinct()
        for zone in map(zoneinfo.ZoneInfo, names if chosen in _FIRST_DAYS else ()):
            first_day = _FIRST_DAYS[chosen][1](timezone.localdate(timezone=zone))
            within |= Q(course__time_zone=zone.key, created_at__gte=datetime.combine(first_day, time(), zone))
        return queryset.filter(within)
