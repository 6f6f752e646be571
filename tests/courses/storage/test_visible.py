from datetime import timedelta

from django.utils import timezone

from courses import access
from courses.storage.visible import visible_to


def seen(course):
    return {material.name: material for material in visible_to(access.STUDENT, course).materials.values()}


def test_components_see_when_a_material_was_replaced_and_released(make_course, add_files):
    start = timezone.now()
    course = make_course({"old.md": "Labs meet on Monday.", "new.md": "The exam is in room Z91."})
    between, released = timezone.now(), start - timedelta(days=2)
    add_files(course, {"new.md": "The exam is in room A12."}, release_at=released)

    old, new = seen(course)["old.md"], seen(course)["new.md"]

    assert start < old.updated_at < between < new.updated_at
    assert (old.released_at, new.released_at) == (None, released)
