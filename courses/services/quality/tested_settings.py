"""The course's own values of the settings that a proposal changes. An A/B test holds only while they stay."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from courses import components
from courses.models import Course
from ragcore.config.configuration import Configuration, Layer

OVERTAKEN = "A setting that it tested was changed, so A was no longer what it had been."


def described(layer: Layer) -> dict[str, Any]:
    """With the site's defaults and every other one filled in."""
    return Configuration.of(components.site_layer(), layer).describe(components.registry())


def values_under(layer: Layer, changes: Layer) -> dict[str, Any]:
    """In the shape of `changes`."""
    whole = described(layer)
    return {
        group: {key: whole[group].get(key) for key in value} if isinstance(value, Mapping) else whole[group]
        for group, value in changes.items()
    }


def end_overtaken_test(course: Course, earlier: Layer) -> None:
    """For whoever has just changed the course's configuration from `earlier`."""
    for test in course.split_tests.filter(ended_at=None):
        if (now := values_under(course.configuration, test.changes)) != values_under(earlier, test.changes):
            test.ended_at, test.adopted = timezone.now(), now == test.changes
            test.why_stopped = "" if test.adopted else OVERTAKEN
            test.save(update_fields=["ended_at", "adopted", "why_stopped"])
