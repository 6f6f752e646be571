"""The staff's say in who sees a material: its schedule, and an override of that. The caller saves the material."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.utils import timezone

from courses.models import Material
from ragcore import InvalidInput

Override = Material.Override
Value = bool | datetime | None
OPEN: dict[str, Value] = {"staff_only": False, "release_at": None, "withdraw_at": None}


class WithdrawnBeforeRelease(InvalidInput):
    def __init__(self, material: Material) -> None:
        super().__init__(f"{material.name} would be withdrawn before it is released. Nothing was changed.")


def set_schedule(material: Material, given: Mapping[str, Value], *, over_source: bool) -> None:
    """With `over_source`, the given values hold even where the source's rule is stricter."""
    for name, value in given.items():
        setattr(material, name, value)
        if over_source and stricter(name, value, getattr(material, f"source_{name}")) != value:
            setattr(material, f"source_{name}", OPEN[name])
    withdrawal = given.get("withdraw_at")
    is_overdue = isinstance(withdrawal, datetime) and withdrawal <= timezone.now()
    if material.override == Override.RELEASED and (given.get("release_at") or is_overdue):
        set_override(material, Override.NONE)


def check_dates(material: Material, given: Mapping[str, Any], *, with_source: bool) -> None:
    """Only a change of the dates is refused, so that a material with wrong ones can still be hidden."""
    opens, closes = (
        (material.opens_at, material.closes_at) if with_source else (material.release_at, material.withdraw_at)
    )
    is_dated = given.get("release_at") or given.get("withdraw_at")
    if is_dated and opens and closes and closes <= opens and material.override != Override.RELEASED:
        raise WithdrawnBeforeRelease(material)


def set_override(material: Material, override: str) -> None:
    material.override, material.override_at = override, timezone.now() if override else None


def stricter(name: str, *values: Any) -> Value:
    if name == "staff_only":
        return any(values)
    return (max if name == "release_at" else min)(filter(None, values), default=None)
