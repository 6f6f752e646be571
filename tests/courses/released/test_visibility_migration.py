"""Every state that 0.1.0 could leave a material in is exactly as visible after the upgrade."""

import itertools
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from courses import access
from courses.backup.restoring import drop_tables
from courses.models import Course, Material
from courses.services.course import new_term
from courses.services.materials import source_rules

RELEASED = [("courses", "0001_initial")]
NOW = timezone.now().replace(microsecond=0)
OPEN = {"staff_only": False, "release_at": None, "withdraw_at": None}
VALUES = {
    "staff_only": [False, True],
    "release_at": [None, NOW - timedelta(2), NOW + timedelta(2), NOW + timedelta(4)],
    "withdraw_at": [None, NOW - timedelta(2), NOW - timedelta(2, microseconds=5), NOW + timedelta(4)],
}
MOMENTS = [NOW + timedelta(days) for days in (-3, -1, 1, 3, 5)]


def origin(by_export=OPEN, by_staff=OPEN, applied=OPEN, lacking=False):
    parts = {"by_export": by_export, "by_staff": by_staff, "applied": applied}
    stored = {
        part: {name: value.isoformat() if hasattr(value, "isoformat") else value for name, value in values.items()}
        for part, values in parts.items()
    }
    return {"export": ["moodle:4"], "item": "7", "reason": "", "lacking": lacking, **stored}


def states():
    for values in itertools.product(*VALUES.values()):
        yield dict(zip(VALUES, values, strict=True))
    for name, values in VALUES.items():
        for held, *parts, lacking in itertools.product(values, values, values, values, [False, True]):
            yield OPEN | {name: held, "origin": origin(*(OPEN | {name: part} for part in parts), lacking)}


def was_visible(state, at):
    release, withdrawal = state["release_at"], state["withdraw_at"]
    return not state["staff_only"] and (not release or release <= at) and (not withdrawal or withdrawal > at)


@pytest.mark.django_db(transaction=True)
def test_materials_are_as_visible_as_they_were():
    dated = OPEN | {"release_at": NOW + timedelta(2)}
    stored = {str(number): state for number, state in enumerate(states())} | {
        "dated by its export": dated | {"origin": origin(by_export=dated, applied=dated)},
        "withdrawn now": OPEN | {"withdraw_at": NOW - timedelta(microseconds=5)},
    }
    latest = MigrationExecutor(connection).loader.graph.leaf_nodes()
    drop_tables()
    MigrationExecutor(connection).migrate(RELEASED)
    old = MigrationExecutor(connection).loader.project_state(RELEASED).apps
    try:
        course = old.get_model("courses", "Course").objects.create(code="CS101", folded_code="cs101")
        for name, state in stored.items():
            material = old.get_model("courses", "Material").objects.create(course=course, name=name, **state)
            material.current = old.get_model("courses", "MaterialVersion").objects.create(
                material=material, state="ready"
            )
            material.save()
    finally:
        MigrationExecutor(connection).migrate(latest)

    for at in (None, *MOMENTS):
        visible = set(access.visible_materials(access.Caller(at=at)).values_list("name", flat=True))
        assert visible == {name for name, state in stored.items() if was_visible(state, at or timezone.now())}
    source_rules.follow(exported := Material.objects.get(name="dated by its export"), source_rules.Origin())
    assert exported.opens_at is None
    assert "withdrawn now" not in [material.name for material in new_term.first_day(Course.objects.get())]
