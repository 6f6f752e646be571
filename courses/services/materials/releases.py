"""Changes when students may see many materials at once. Questions feel it at once, since nothing is rebuilt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import models, transaction
from django.utils import timezone

from courses.models import Material
from courses.services.materials import history, source_rules, visibility
from ragcore import InvalidInput

Override = Material.Override


class Step(models.TextChoices):
    RELEASE_NOW = "release-now", "Release now"
    RELEASE_AT = "release-at", "Release at a set time"
    WITHDRAW_NOW = "withdraw-now", "Withdraw now"
    WITHDRAW_AT = "withdraw-at", "Withdraw at a set time"
    NEVER_WITHDRAW = "never-withdraw", "Remove the withdrawal"
    FOLLOW_SCHEDULE = "follow-schedule", "Go back to the schedule"
    STAFF_ONLY = "staff-only", "Make staff only"
    FOR_STUDENTS = "for-students", "Stop being staff only"


TIMED = (Step.RELEASE_AT, Step.WITHDRAW_AT)


@dataclass
class Result:
    materials: Sequence[Material]
    # The names of those of which staff have to be told:
    still_staff_only: list[str] = field(default_factory=list)
    still_withdrawn: list[str] = field(default_factory=list)
    brought_back: list[str] = field(default_factory=list)
    over_source: list[str] = field(default_factory=list)


@transaction.atomic
def apply(materials: models.QuerySet[Material], step: str, moment: datetime | None = None, *, by: str) -> Result:
    """To all of them or none.

    So that "select all" spares answer keys, releasing leaves alone what is staff-only, and also what is withdrawn,
    unless nothing else was chosen.
    """
    if step in TIMED and moment is None:
        raise InvalidInput("Give the date and time.")
    chosen = Material.objects.filter(pk__in=materials.values("pk")).select_related("course").order_by("name")
    result = Result(list(chosen.select_for_update(of=["self"])))
    spares_withdrawn = not all(map(_is_withdrawn, result.materials))
    for material in result.materials:
        was_withdrawn, was_followed = _is_withdrawn(material), source_rules.is_followed(material)
        with history.saving(material, by):
            material.edited_at = timezone.now()
            if step != Step.RELEASE_NOW or not (material.is_staff_only or (was_withdrawn and spares_withdrawn)):
                _change(material, Step(step), moment)
        if was_followed and not source_rules.is_followed(material):
            result.over_source.append(material.name)
        if step in (Step.RELEASE_NOW, Step.RELEASE_AT) and material.is_staff_only:
            result.still_staff_only.append(material.name)
        elif step in (Step.RELEASE_NOW, Step.RELEASE_AT) and _is_withdrawn(material):
            result.still_withdrawn.append(material.name)
        elif was_withdrawn and not _is_withdrawn(material):
            result.brought_back.append(material.name)
    return result


def _is_withdrawn(material: Material) -> bool:
    return material.override == Override.HIDDEN or bool(material.closes_at and material.closes_at <= timezone.now())


def _change(material: Material, step: Step, moment: datetime | None) -> None:
    schedule: dict[str, visibility.Value] = {}
    match step:
        case Step.RELEASE_NOW:
            if _is_withdrawn(material) or (material.opens_at and material.opens_at > timezone.now()):
                visibility.set_override(material, Override.RELEASED)
        case Step.WITHDRAW_NOW:
            visibility.set_override(material, Override.HIDDEN)
        case Step.FOLLOW_SCHEDULE:
            visibility.set_override(material, Override.NONE)
        case Step.NEVER_WITHDRAW:
            schedule["withdraw_at"] = None
            if material.override == Override.HIDDEN:
                visibility.set_override(material, Override.NONE)
        case Step.RELEASE_AT | Step.WITHDRAW_AT:
            schedule["release_at" if step is Step.RELEASE_AT else "withdraw_at"] = moment
        case Step.STAFF_ONLY | Step.FOR_STUDENTS:
            schedule["staff_only"] = step is Step.STAFF_ONLY
    visibility.set_schedule(material, schedule, over_source=True)
    visibility.check_dates(material, schedule, with_source=True)
