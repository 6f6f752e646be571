"""Limits for a student, a key, a class link and the demo. The counts are rows, so they hold across processes."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils.translation import gettext, gettext_noop

from courses.access import Caller
from courses.models import ApiKey, Course, QuestionCount
from courses.storage.outcomes import pseudonym
from ragcore import AskcourseError

_DAY = 86400
# By name in ASKCOURSE_QUOTAS: the length of a period in seconds, and what to say when it is used up.
_PERIODS = {
    "student_minute": (60, gettext_noop("You have reached the limit of %s questions a minute. Please wait a moment.")),
    "student_day": (_DAY, gettext_noop("You have reached the limit of %s questions a day. Please ask again later.")),
    "demo_hour": (
        3600,
        gettext_noop("The demo has reached its limit of %s questions an hour. Please come back later."),
    ),
    "class_link_hour": (
        3600,
        gettext_noop("This class has reached its limit of %s questions an hour. Please ask again later."),
    ),
    "class_link_day": (
        _DAY,
        gettext_noop("This class has reached its limit of %s questions a day. Please tell your instructor."),
    ),
    "key_minute": (60, gettext_noop("This key has reached its limit of %s requests a minute.")),
}
_OF_A_STUDENT = ("student_minute", "student_day")
_OF_A_CLASS_LINK = ("class_link_hour", "class_link_day")
# The ORM cannot add to a row that it may have to create, and a question can afford only one statement.
_COUNT = """
    INSERT INTO {table} AS counts (name, used, ends) VALUES {rows} ON CONFLICT (name) DO UPDATE SET
        used = CASE WHEN counts.ends < excluded.ends THEN 1 ELSE counts.used + 1 END,
        ends = CASE WHEN counts.ends < excluded.ends THEN excluded.ends ELSE counts.ends END
    RETURNING name, used, ends
"""


class TooMany(AskcourseError):
    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Meter:
    """Counts a question that came over the web against its student, and against the way by which it came."""

    key: ApiKey | None = None
    # A visitor can take a new name at will, so all who came the same way share further limits.
    demo: bool = False
    class_link: int | None = None

    def count(self, course: Course, caller: Caller) -> None:
        if caller.is_trial:
            return
        student = pseudonym(course, caller.user)
        limits = [(limit, student) for limit in _OF_A_STUDENT if student]
        limits += [("demo_hour", "")] if self.demo else []
        limits += [(limit, str(self.class_link)) for limit in _OF_A_CLASS_LINK if self.class_link]
        limits += [("key_minute", str(self.key.pk))] if self.key else []
        _count(limits, course.zone)


def count_request(key: ApiKey) -> None:
    _count([("key_minute", str(key.pk))])


def asked_by_link_today(class_link: int) -> int:
    counted = QuestionCount.objects.filter(name=f"class_link_day:{class_link}", ends__gt=time.time()).first()
    return counted.used if counted else 0


def _count(limits: Sequence[tuple[str, str]], zone: tzinfo = UTC) -> None:
    """What is turned away is not counted, so one student who keeps trying cannot use up the key of a whole class."""
    if not limits:
        return
    now, named = int(time.time()), {f"{limit}:{whose}": limit for limit, whose in limits}
    rows = [(name, _period_end(limit, now, zone)) for name, limit in named.items()]
    statement = _COUNT.format(table=QuestionCount._meta.db_table, rows=", ".join(["(%s, 1, %s)"] * len(rows)))
    with connection.cursor() as cursor:
        cursor.execute(statement, [value for row in rows for value in row])
        counted = cursor.fetchall()
    over = [(ends, named[name]) for name, used, ends in counted if used > settings.ASKCOURSE_QUOTAS[named[name]]]
    if over:
        for name, _, ends in counted:  # one at a time, so that two callers cannot lock each other's rows
            QuestionCount.objects.filter(name=name, ends=ends).update(used=F("used") - 1)
        ends, limit = max(over)
        raise TooMany(gettext(_PERIODS[limit][1]) % settings.ASKCOURSE_QUOTAS[limit], ends - now)


def _period_end(limit: str, now: int, zone: tzinfo) -> int:
    seconds = _PERIODS[limit][0]
    if seconds == _DAY:  # the course's own, which has 23 or 25 hours when its clock changes
        midnight = datetime.fromtimestamp(now, zone).replace(hour=0, minute=0, second=0)
        return int((midnight + timedelta(days=1)).timestamp())
    return (now // seconds + 1) * seconds


def forget_student(student: str) -> None:
    QuestionCount.objects.filter(name__in=[f"{limit}:{student}" for limit in _OF_A_STUDENT]).delete()


def forget_ended() -> None:
    QuestionCount.objects.filter(ends__lte=time.time()).delete()
