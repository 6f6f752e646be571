"""When an LMS's materials count as out of date. The time is stored with each, so no job is needed to withhold them."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from courses.models import CourseSource, Material


def deadline(source: CourseSource) -> datetime | None:
    if not (source.expires and source.synced_at):
        return None
    return source.synced_at + timedelta(hours=settings.ASKCOURSE_SOURCE_STALE_HOURS)


def has_passed(source: CourseSource) -> bool:
    return (end := deadline(source)) is not None and end <= timezone.now()


def apply_deadline(source: CourseSource) -> None:
    if source.expires:
        current = Material.objects.filter(synced_item__source=source, synced_item__is_behind=False)
        current.update(outdated_at=deadline(source))
