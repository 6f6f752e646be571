"""The one place that says who sees what."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db.models import DateTimeField, Expression, F, Q, QuerySet
from django.utils import timezone

from courses.models import ApiKey, Course, Material, MaterialVersion, Membership

Override = Material.Override
User = AbstractBaseUser | AnonymousUser


@dataclass(frozen=True)
class Caller:
    """Who asks. The default is an unnamed student, now."""

    user: str = ""  # the LMS's own id for the student
    staff: bool = False
    at: datetime | None = None
    trial: bool = False  # staff asking as a student would

    @property
    def is_trial(self) -> bool:
        return self.trial or self.staff or self.at is not None


STUDENT = Caller()


def visible_materials(caller: Caller) -> QuerySet[Material]:
    """Of every course: the materials whose current version may be cited to this caller."""
    ready = Material.objects.filter(current__state=MaterialVersion.State.READY)
    return ready if caller.staff else ready.filter(_open_to_students(caller.at))


class _Now(Expression):
    """This machine's time when a query is run, and not when it was written, so that a queryset can be kept."""

    output_field = DateTimeField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (connection.ops.adapt_datetimefield_value(timezone.now()),)


def _open_to_students(at: datetime | None) -> Q:
    """`why_hidden` gives the same rule in words."""
    moment, released, hidden = at or _Now(), Q(override=Override.RELEASED), Q(override=Override.HIDDEN)
    if at:  # and only then, since the clock of the machine that made an override may be ahead of ours
        released, hidden = released & Q(override_at__lte=at), hidden & ~Q(override_at__gt=at)
    rule = ~hidden & (Q(outdated_at=None) | Q(outdated_at__gt=_Now()))  # whatever `at` is, since syncs will go on
    for whose in ("", "source_"):
        release, withdrawal = f"{whose}release_at", f"{whose}withdraw_at"
        lifted = released & Q((f"{withdrawal}__lte", F("override_at")))
        rule &= Q((f"{whose}staff_only", False))
        rule &= Q((release, None)) | Q((f"{release}__lte", moment)) | released
        rule &= Q((withdrawal, None)) | Q((f"{withdrawal}__gt", moment)) | lifted
    return rule


def timely(caller: Caller) -> Q:
    """Selects the approved answers that are released, and not withdrawn, for a student."""
    moment = caller.at or timezone.now()
    return (Q(release_at=None) | Q(release_at__lte=moment)) & (Q(withdraw_at=None) | Q(withdraw_at__gt=moment))


def why_hidden(material: Material) -> str:
    """Why students may not see a material now, in words for staff; empty if they may."""
    zone = material.course.zone
    if material.is_staff_only:
        return "Staff only"
    if material.outdated_at and material.outdated_at <= timezone.now():
        return "Withheld until its source can be synced, since it may be out of date"
    if material.override == Override.HIDDEN:
        when = material.override_at
        return f"Withdrawn by hand on {when_in(when, zone)}" if when else "Held back from an earlier term"
    return why_untimely(None if material.override else material.opens_at, material.closes_at, zone)


def why_untimely(release_at: datetime | None, withdraw_at: datetime | None, zone: tzinfo) -> str:
    now = timezone.now()
    if withdraw_at and withdraw_at <= now:
        return f"Withdrawn on {when_in(withdraw_at, zone)}"
    if release_at and release_at > now:
        return f"Not released until {when_in(release_at, zone)}"
    return ""


def when_in(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M %Z}"


def may_download(version: MaterialVersion) -> bool:
    """Whether someone who may read a version's text may have its file, which holds what was withheld too."""
    return not version.withheld


def may_see_page(version: MaterialVersion, page: int) -> bool:
    """The same for a picture of one page. What was withheld counts against every page, unless it names its own."""
    for part in version.withheld:
        named = re.search(r" on pages? (\d+(?:(?:–|, )\d+)*)$", part)
        runs = [[int(end) for end in run.split("–")] for run in named[1].split(", ")] if named else [[page]]
        if any(run[0] <= page <= run[-1] for run in runs):
            return False
    return True


def is_operator(user: User) -> bool:
    return user.is_active and getattr(user, "is_superuser", False)


def staffed_courses(user: User) -> QuerySet[Course]:
    """Operators are staff of every course."""
    if is_operator(user):
        return Course.objects.all()
    if not user.is_active:
        return Course.objects.none()
    return Course.objects.filter(pk__in=Membership.objects.filter(user_id=user.pk).values("course"))


def instructed_courses(user: User) -> QuerySet[Course]:
    """Those whose staff and class link the user may change, and which the user may copy."""
    if is_operator(user):
        return Course.objects.all()
    return staffed_courses(user).filter(memberships__user=user.pk, memberships__role=Membership.Role.INSTRUCTOR)


def instructs(user: User, course: Course) -> bool:
    return instructed_courses(user).filter(pk=course.pk).exists()


def may_add_course(user: User) -> bool:
    """If the operator allows it: instructors, and those with a password who are on no course's staff yet."""
    if is_operator(user):
        return True
    if not (settings.ASKCOURSE_INSTRUCTORS_ADD_COURSES and isinstance(user, AbstractBaseUser) and user.is_active):
        return False
    return instructed_courses(user).exists() or (user.has_usable_password() and not staffed_courses(user).exists())


def key_courses(key: ApiKey) -> QuerySet[Course]:
    return key.courses.all()
