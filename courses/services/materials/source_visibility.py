"""Keeps what an export says of a material's visibility apart from what staff say, so that either can change its mind.

Staff edit the material's own fields. `Material.origin` remembers what the last upload left in them, so any
difference from that is their doing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from courses.models import Material
from ragcore.ingest.archives import Entry

Value = bool | datetime | None
OPEN: dict[str, Value] = {"staff_only": False, "release_at": None, "withdraw_at": None}


@dataclass
class Origin:
    """This is a stored format."""

    export: tuple[str, ...] = ()
    item: str = ""
    reason: str = ""  # why the export makes it staff-only
    lacking: bool = False  # the latest export does not hold it
    by_export: dict[str, Value] = field(default_factory=OPEN.copy)
    by_staff: dict[str, Value] = field(default_factory=OPEN.copy)
    applied: dict[str, Value] = field(default_factory=OPEN.copy)


_ORIGIN = TypeAdapter(Origin)


def origin_of(material: Material) -> Origin:
    return _ORIGIN.validate_python(material.origin)


def set_visibility(material: Material, given: Mapping[str, Value], entry: Entry | None = None) -> None:
    """Apply what the uploader gave (None keeps) and what the export says. The caller saves the material."""
    origin = origin_of(material)
    if entry and entry.export:
        said = {name: getattr(entry, name) for name in OPEN}
        origin = replace(origin, export=entry.export, item=entry.item, reason=entry.reason, lacking=False)
        _merge(material, replace(origin, by_export=said), given, limit_given=True)
    else:
        _merge(material, origin, given)


def mark_lacking(material: Material) -> None:
    _merge(material, replace(origin_of(material), lacking=True), {})


def _merge(material: Material, new: Origin, given: Mapping[str, Value], limit_given: bool = False) -> None:
    """The stricter of the two holds, except that staff may overrule the export until it says something else."""
    old = origin_of(material)
    for name in OPEN:
        value, asked = getattr(material, name), given.get(name)
        if asked is not None:
            new.by_staff[name] = value = asked
        elif value != old.applied[name]:
            new.by_staff[name] = value
        if _limit(new, name) != _limit(old, name) or (limit_given and asked is not None):
            value = _stricter(name, new.by_staff[name], _limit(new, name))
        new.applied[name] = value
        setattr(material, name, value)
    if new.export:
        material.origin = _ORIGIN.dump_python(new, mode="json")


def _limit(origin: Origin, name: str) -> object:
    return "lacking" if origin.lacking and name == "staff_only" else origin.by_export[name]


def _stricter(name: str, *values: Any) -> Value:
    if name == "staff_only":
        return any(values)
    return (max if name == "release_at" else min)(filter(None, values), default=None)


def explain(material: Material) -> list[str]:
    """For staff: who decided that an export's item is hidden or shown, and how to change that."""
    if not material.origin:
        return []
    origin = origin_of(material)
    if origin.lacking:
        remedy = "Remove it, or show it in the admin." if material.staff_only else "Staff chose to show it."
        return [f"The latest export no longer holds it. {remedy}"]
    notes = [origin.reason] if origin.reason else []
    if any(getattr(material, name) != said for name, said in origin.by_export.items()):
        notes.append("Staff set its visibility here, and it differs from the export's. Change it in the admin.")
    return notes
