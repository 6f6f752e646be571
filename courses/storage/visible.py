"""The materials that a caller may see. They are read for every question, and decoded only when they have changed."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, TextField
from django.db.models.functions import Cast

import ragcore
from courses import access
from courses.models import ApprovedAnswer, Course
from ragcore.index.atomic_folders import digest


@dataclass(frozen=True)
class Visible:
    materials: Mapping[int, ragcore.Material]  # by current version
    digest: str
    may_have_approved: bool  # False spares a query for the course's approved answers


def visible_to(caller: access.Caller, course: Course) -> Visible:
    materials = access.visible_materials(caller).filter(course=course).order_by("pk")
    names = ("current", "name", "title", "current__title")
    dates = ("current__created_at", "release_at")
    any_approved = Exists(ApprovedAnswer.objects.filter(course=course))
    return _decoded(tuple(materials.values_list(*names, Cast("metadata", TextField()), *dates, any_approved)))


@functools.lru_cache(maxsize=64)
def _decoded(rows: tuple[tuple[Any, ...], ...]) -> Visible:
    materials = {
        version: ragcore.Material(version, name, title or own_title, json.loads(metadata), updated_at, released_at)
        for version, name, title, own_title, metadata, updated_at, released_at, _ in rows
    }
    return Visible(materials, digest([row[:-1] for row in rows]), not rows or rows[0][-1])
