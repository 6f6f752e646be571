"""The materials that a caller may see. They are read for every question, and decoded only when they have changed."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from django.db.models import Exists, QuerySet, TextField
from django.db.models.functions import Cast

import ragcore
from courses import access
from courses.models import ApprovedAnswer, Course, Material
from ragcore.index.atomic_folders import digest

_DECODED_LATER = ("metadata", "issued_at", "current__uploaded_at", "override_at", "release_at", "source_release_at")


@dataclass(frozen=True)
class Visible:
    materials: Mapping[int, ragcore.Material]  # by current version
    digest: str
    may_have_approved: bool  # False spares a query for the course's approved answers


def visible_to(caller: access.Caller, course: Course) -> Visible:
    return _decoded(tuple(_rows(replace(caller, user=""), course.pk).all()))


@functools.lru_cache(maxsize=256)
def _rows(caller: access.Caller, course_id: int) -> QuerySet[Any]:
    """Never evaluated itself. Writing it takes longer than running it."""
    materials = access.visible_materials(caller).filter(course=course_id).order_by("pk")
    any_approved = Exists(ApprovedAnswer.objects.filter(course=course_id))
    texts = (Cast(column, TextField()) for column in _DECODED_LATER)
    return materials.values_list("current", "name", "title", "current__title", "override", *texts, any_approved)


@functools.lru_cache(maxsize=64)
def _decoded(rows: tuple[tuple[Any, ...], ...]) -> Visible:
    materials = {}
    for version, name, title, own_title, override, metadata, *times, _ in rows:
        issued_at, updated_at, override_at, *scheduled = map(_moment, times)
        by_hand = override == Material.Override.RELEASED
        dates = updated_at, override_at if by_hand else max(filter(None, scheduled), default=None), issued_at
        materials[version] = ragcore.Material(version, name, title or own_title, json.loads(metadata), *dates)
    return Visible(materials, digest([row[:-1] for row in rows]), not rows or rows[0][-1])


def _moment(text: str | None) -> datetime | None:
    """Django keeps both databases in UTC, though only PostgreSQL says so."""
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
