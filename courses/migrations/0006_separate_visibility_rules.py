"""0.1.0 kept the staff's schedule, "withdraw now" and an export's rule in the same three fields. This parts them."""

from datetime import datetime
from typing import Any

from django.db import migrations
from django.db.migrations.state import StateApps
from django.db.models import F
from django.utils import timezone

OPEN = {"staff_only": False, "release_at": None, "withdraw_at": None}


def separate(apps: StateApps, editor: object) -> None:
    now = timezone.now()
    materials = apps.get_model("courses", "Material").objects
    for pk in list(materials.values_list("pk", flat=True)):
        material = materials.get(pk=pk)
        if material.origin:
            _take_out_the_export(material)
        # No form gives a fraction of a second, and "withdraw now" did.
        if material.withdraw_at and material.withdraw_at <= now and material.withdraw_at.microsecond:
            material.override, material.override_at, material.withdraw_at = "hidden", material.withdraw_at, None
        material.save()
    versions = apps.get_model("courses", "MaterialVersion").objects
    versions.update(uploaded_at=F("created_at"))
    versions.exclude(pk__in=materials.exclude(current=None).values("current")).update(replaced_at=now, document=None)


def _take_out_the_export(material: Any) -> None:
    """The stricter of the two parts is what the field held."""
    origin = dict(material.origin)
    parts = [origin.pop(part, OPEN) for part in ("by_export", "by_staff", "applied")]
    for name in OPEN:
        held = getattr(material, name)
        by_export, by_staff, applied = (_value(part[name]) for part in parts)
        by_export = True if name == "staff_only" and origin.get("lacking") else by_export
        if held != applied or _stricter(name, by_staff, by_export) != held:
            by_staff = held
        setattr(material, name, by_staff)
        setattr(material, f"source_{name}", by_export if _stricter(name, by_staff, by_export) == held else OPEN[name])
    material.origin = origin | {"said": parts[0]}


def _value(stored: Any) -> Any:
    return datetime.fromisoformat(stored) if isinstance(stored, str) else stored


def _stricter(name: str, *values: Any) -> Any:
    if name == "staff_only":
        return any(values)
    return (max if name == "release_at" else min)(filter(None, values), default=None)


class Migration(migrations.Migration):
    dependencies = [("courses", "0005_visibility_and_versions")]

    operations = [migrations.RunPython(separate)]
