"""Taking a course back to the site's usual settings, for every student."""

from collections.abc import Iterable

from django.utils import timezone

from courses.models import Course
from courses.services.course import courses
from courses.services.quality import ab_tests, calibrations

RESET = "The course went back to the usual settings."


def reset(course: Course, then: Iterable[str] = ()) -> None:
    """`then` are settings to apply on top, as `configure` takes them."""
    courses.configure(course, then, reset=True)
    course.calibrations.filter(applied_at__isnull=False, undone_at=None).update(undone_at=timezone.now())
    ab_tests.stop(course, RESET)


def reset_to_calibration(course: Course) -> None:
    """Its values as it chose them, even those that staff have edited since."""
    layer: dict[str, dict[str, object]] = {}
    calibration = calibrations.in_force(course)
    for name, value in calibration.settings.items() if calibration else ():
        group, _, option = name.partition(".")
        layer.setdefault(group, {})[option] = value
    courses.set_configuration(course, layer)
    ab_tests.stop(course, RESET)
