"""Changes when students may see many materials at once. Questions feel it at once, since nothing is rebuilt."""

from collections.abc import Sequence
from datetime import datetime

from django.db import models, transaction
from django.utils import timezone

from courses.models import Material
from courses.services.materials import source_visibility
from ragcore import InvalidInput


class Step(models.TextChoices):
    RELEASE_NOW = "release-now", "Release now"
    RELEASE_AT = "release-at", "Release at a set time"
    WITHDRAW_NOW = "withdraw-now", "Withdraw now"
    WITHDRAW_AT = "withdraw-at", "Withdraw at a set time"
    NEVER_WITHDRAW = "never-withdraw", "Remove the withdrawal time"
    STAFF_ONLY = "staff-only", "Make staff only"
    FOR_STUDENTS = "for-students", "Stop being staff only"


TIMED = (Step.RELEASE_AT, Step.WITHDRAW_AT)


def apply(materials: models.QuerySet[Material], step: str, moment: datetime | None = None) -> Sequence[Material]:
    """To all of them or none. Releasing leaves a staff-only material hidden, so "select all" spares answer keys."""
    if step in TIMED and moment is None:
        raise InvalidInput("Give the date and time.")
    now = timezone.now()
    with transaction.atomic():
        changed = list(Material.objects.filter(pk__in=materials.values("pk")).select_for_update())
        for material in changed:
            _change(material, Step(step), moment, now)
            if material.is_withdrawn_before_release:
                raise InvalidInput(f"{material.name} would be withdrawn before it is released. Nothing was changed.")
        Material.objects.bulk_update(changed, ["staff_only", "release_at", "withdraw_at", "origin"], batch_size=200)
    return changed


def _change(material: Material, step: Step, moment: datetime | None, now: datetime) -> None:
    match step:
        case Step.RELEASE_NOW | Step.RELEASE_AT:
            material.release_at = moment if step is Step.RELEASE_AT else None
            if material.withdraw_at and material.withdraw_at <= now:
                material.withdraw_at = None
        case Step.WITHDRAW_NOW:
            material.withdraw_at = now
            if material.release_at and material.release_at >= now:
                material.release_at = None
        case Step.WITHDRAW_AT | Step.NEVER_WITHDRAW:
            material.withdraw_at = moment if step is Step.WITHDRAW_AT else None
        case Step.STAFF_ONLY | Step.FOR_STUDENTS:
            source_visibility.set_visibility(material, {"staff_only": step is Step.STAFF_ONLY})
