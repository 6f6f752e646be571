"""The materials that a caller may see. They are read for every question, and decoded only when they have changed."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass

from django.db import connection
from django.db.models import Exists, TextField
from django.db.models.functions import Cast

import ragcore
from courses import access
from courses.models import Course
from courses.models.approved_answer import ApprovedAnswer
from ragcore.sealed import digest


@dataclass(frozen=True)
class Visible:
    materials: Mapping[int, ragcore.Material]  # by current version
    digest: str
    may_have_approved: bool  # False spares a query for the course's approved answers


def visible_to(caller: access.Caller, course: Course) -> Visible:
    materials = access.visible_materials(caller).filter(course=course).order_by("pk")
    any_approved = Exists(ApprovedAnswer.objects.filter(course=course))
    rows = materials.values_list(
        "current", "name", "title", "current__title", Cast("metadata", TextField()), any_approved
    )
    with connection.cursor() as cursor:  # with a thousand materials, the ORM's work on each row is most of the time
        cursor.execute(*rows.query.sql_with_params())
        return _decoded(tuple(cursor.fetchall()))


@functools.lru_cache(maxsize=64)
def _decoded(rows: tuple[tuple[int, str, str, str, str, bool], ...]) -> Visible:
    materials = {
        version: ragcore.Material(version, name, title or own_title, json.loads(metadata))
        for version, name, title, own_title, metadata, _ in rows
    }
    return Visible(materials, digest([row[:-1] for row in rows]), not rows or bool(rows[0][-1]))
