"""The materials that a caller may see. They are read for every question, and decoded only when they have changed."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from django.db import connection
from django.db.models import Exists, TextField
from django.db.models.functions import Cast
from django.utils import timezone

import ragcore
from courses import access
from courses.models import Course
from courses.models.answers import ApprovedAnswer
from courses.storage import raw_sql
from ragcore.index.atomic_folders import digest

_ANY_MOMENT = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Visible:
    materials: Mapping[int, ragcore.Material]  # by current version
    digest: str
    may_have_approved: bool  # False spares a query for the course's approved answers


def visible_to(caller: access.Caller, course: Course) -> Visible:
    sql, parameters = _statement(replace(caller, user="", at=_ANY_MOMENT), course.pk)
    placeholder, moment = connection.ops.adapt_datetimefield_value(_ANY_MOMENT), caller.at or timezone.now()
    return _decoded(tuple(raw_sql.run(sql, *(moment if value == placeholder else value for value in parameters))))


@functools.lru_cache(maxsize=1024)
def _statement(caller: access.Caller, course_id: int) -> tuple[str, tuple[Any, ...]]:
    """Written by the ORM, since the rule is in `access`, but only once."""
    materials = access.visible_materials(caller).filter(course=course_id).order_by("pk")
    any_approved = Exists(ApprovedAnswer.objects.filter(course=course_id))
    columns = ("current", "name", "title", "current__title", Cast("metadata", TextField()), any_approved)
    return materials.values_list(*columns).query.sql_with_params()


@functools.lru_cache(maxsize=64)
def _decoded(rows: tuple[tuple[int, str, str, str, str, bool], ...]) -> Visible:
    materials = {
        version: ragcore.Material(version, name, title or own_title, json.loads(metadata))
        for version, name, title, own_title, metadata, _ in rows
    }
    return Visible(materials, digest([row[:-1] for row in rows]), not rows or bool(rows[0][-1]))
