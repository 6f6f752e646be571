"""A material's history: what changed in who may see it or in its file, and who did that."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from courses import access
from courses.models import Material, MaterialEvent

BY_LENGTH = 200
_LABELS = {
    "name": "Name",
    "issued_at": "Date of issue",
    "staff_only": "Staff only",
    "release_at": "Release time",
    "withdraw_at": "Withdrawal time",
    "override": "By hand",
    "source_staff_only": "Hidden by its source",
    "source_release_at": "Its source's release time",
    "source_withdraw_at": "Its source's withdrawal time",
    "include_notes": "Speaker notes included",
}


@contextmanager
def saving(material: Material, by: str) -> Iterator[list[str]]:
    """Saves what the block does to a new or locked material, with an entry. Add to the list what no field shows."""
    before, notes = {name: getattr(material, name) for name in _LABELS}, [] if material.pk else ["Added."]
    yield notes
    material.save()
    for name, old in before.items():
        if (new := getattr(material, name)) != old:
            notes.append(f"{_LABELS[name]}: {_in_words(material, name, new)} (was {_in_words(material, name, old)}).")
    if notes:
        note(material, by, *notes)


def note(material: Material, by: str, *changes: str) -> None:
    MaterialEvent.objects.create(material=material, by=by[:BY_LENGTH], changes=changes)


def _in_words(material: Material, name: str, value: object) -> str:
    if name == "override":
        return Material.Override(str(value)).label.lower()
    if isinstance(value, datetime):
        return access.when_in(value, material.course.zone)
    return {True: "yes", False: "no", None: "none"}.get(value, str(value))  # type: ignore[call-overload]
