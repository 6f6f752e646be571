"""What a material's source, such as a course export, says of who may see it. The caller saves the material.

The rule is kept apart from the staff's own settings, and the stricter of the two holds. Staff may set a part of the
rule aside, until the source says something new of that part.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pydantic import TypeAdapter

from courses.models import Material
from courses.services.materials.visibility import OPEN, Value, set_override
from ragcore.ingest.archives import Entry


@dataclass(frozen=True)
class Origin:
    """This is a stored format."""

    export: tuple[str, ...] = ()
    item: str = ""
    reason: str = ""  # why the source makes it staff-only
    lacking: bool = False  # the source no longer holds it
    said: dict[str, Value] = field(default_factory=OPEN.copy)

    @property
    def rule(self) -> dict[str, Value]:
        return self.said | {"staff_only": True} if self.lacking else self.said


_ORIGIN = TypeAdapter(Origin)


def origin_of(material: Material) -> Origin:
    return _ORIGIN.validate_python(material.origin)


def origin_in(entry: Entry) -> Origin:
    return Origin(entry.export, entry.item, entry.reason, said={name: getattr(entry, name) for name in OPEN})


def follow(material: Material, new: Origin, insist: Collection[str] = ()) -> None:
    """Take what the source says now. The parts in `insist` hold again even if they are not new."""
    old = origin_of(material)
    for name, value in new.rule.items():
        if value != old.rule[name] or name in insist or (name == "staff_only" and new.lacking != old.lacking):
            setattr(material, f"source_{name}", value)
            if value and material.override == Material.Override.RELEASED:
                set_override(material, Material.Override.NONE)
    material.origin = _ORIGIN.dump_python(new, mode="json")


def mark_lacking(material: Material) -> None:
    follow(material, replace(origin_of(material), lacking=True))


def is_followed(material: Material) -> bool:
    return all(getattr(material, f"source_{name}") == value for name, value in origin_of(material).rule.items())


def set_followed(material: Material, followed: bool) -> None:
    for name, value in (origin_of(material).rule if followed else OPEN).items():
        setattr(material, f"source_{name}", value)


def shift_dates(material: Material, shift: timedelta) -> None:
    """For a new term, in which the whole rule holds again."""
    if material.origin:
        origin, zone = origin_of(material), material.course.zone
        moved = {name: at.astimezone(zone) + shift for name, at in origin.said.items() if isinstance(at, datetime)}
        material.origin = _ORIGIN.dump_python(replace(origin, said=origin.said | moved), mode="json")
        set_followed(material, True)


def explain(material: Material) -> list[str]:
    """For staff: who decided that an export's or a source's item is hidden or shown, and how to change that."""
    if not material.origin:
        return []
    origin = origin_of(material)
    if origin.lacking:
        remedy = "Remove it, or show it in the admin." if material.is_staff_only else "Staff chose to show it."
        return [f"{'The latest export' if origin.export else 'Its source'} no longer holds it. {remedy}"]
    notes = [origin.reason] if origin.reason else []
    held = {"staff_only": material.is_staff_only, "release_at": material.opens_at, "withdraw_at": material.closes_at}
    if material.override or held != origin.rule:
        whose = "the export's" if origin.export else "its source's"
        notes.append(f"Staff set its visibility here, and it differs from {whose}. Change it in the admin.")
    return notes
