"""A course's class link: one address for all of its students."""

from datetime import date

from django.db import transaction
from django.utils import timezone

from courses.models import ClassLink, Course
from ragcore import InvalidInput

PATH = "join"


def link_of(course: Course) -> ClassLink | None:
    return ClassLink.objects.filter(course=course).first()


def open_link(**which: object) -> ClassLink | None:
    """The link with this secret or id, unless it has been renewed or revoked, or has ended."""
    link = ClassLink.objects.select_related("course").filter(**which).first()
    return None if link is None or link.has_ended else link


def ensure_link(course: Course) -> ClassLink:
    return ClassLink.objects.get_or_create(course=course)[0]


@transaction.atomic
def renew(course: Course) -> ClassLink:
    """The new link keeps a last day that is still to come."""
    Course.objects.select_for_update().get(pk=course.pk)  # two renewals at once take turns
    old = link_of(course)
    revoke(course)
    return ClassLink.objects.create(course=course, last_day=old.last_day if old and not old.has_ended else None)


def revoke(course: Course) -> bool:
    """Whether there was a link."""
    return ClassLink.objects.filter(course=course).delete()[0] > 0


def set_last_day(link: ClassLink, day: date | None) -> None:
    if day and day < timezone.localdate(timezone=link.course.zone):
        raise InvalidInput(f"{day} is past in {link.course.time_zone}. To end the link now, revoke it.")
    link.last_day = day
    ClassLink.objects.filter(pk=link.pk).update(last_day=day)
