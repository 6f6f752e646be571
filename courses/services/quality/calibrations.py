"""A course's calibrations: asking for one, which is in force, whether it still holds, and undoing it."""

import copy
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from courses.components import configuration_of, pipeline_for, setup_digest
from courses.models import Calibration, CalibrationPolicy, Course
from courses.services.quality import question_sets, tested_settings
from courses.worker import jobs
from ragcore import ConfigurationError, InvalidInput, Unavailable
from ragcore.calibration.thresholds import labels_missing

State = Calibration.State
GROWTH = 1.2  # each look at nearly the same labels is one more chance to pass by luck, so the schedule waits for more


def policy_of(course: Course) -> CalibrationPolicy:
    return CalibrationPolicy.objects.filter(course=course).first() or CalibrationPolicy(course=course)


def present_setup(course: Course) -> str:
    return setup_digest(pipeline_for(course).components)


def request(course: Course, *, dry_run: bool = False, scheduled: bool = False) -> Calibration:
    """Has the worker calibrate the course, unless it is at that already."""
    with transaction.atomic():
        if job := course.calibrations.filter(state__in=[State.QUEUED, State.RUNNING], dry_run=dry_run).first():
            return job
        job = Calibration.objects.create(course=course, dry_run=dry_run, scheduled=scheduled)
        jobs.enqueue(job)
    return job


def settle_for(course: Course, run: Calibration) -> None:
    """Takes the target that a run found within reach as the course's own, and calibrates for it."""
    if not run.result.get("reachable"):
        raise InvalidInput("That run found no other target within reach.")
    policy = policy_of(course)
    policy.error_percent = round(run.result["reachable"] * 100)
    policy.confidence_percent = round(run.result["target"]["confidence"] * 100, 4)
    policy.save()
    request(course)


def ensure_schedule() -> None:
    jobs.ensure_daily("courses.tasks.calibrate_due", "Calibrate the courses that are due", timedelta(hours=12))


def request_due() -> None:
    for course in Course.objects.exclude(active_build=None).select_related("active_build"):
        try:
            if _is_due(course):
                request(course, scheduled=True)
        except ConfigurationError as error:
            Calibration.objects.create(course=course, scheduled=True, state=State.FAILED, error=str(error))


def _is_due(course: Course) -> bool:
    """A run that was undone counts as the last one too, so that the schedule does not bring it back."""
    if not (policy := policy_of(course)).automatic or course.split_tests.filter(ended_at=None).exists():
        return False
    setup = present_setup(course)
    labels = len(question_sets.for_calibration(course, setup))
    if labels_missing(labels, policy.target):
        return False
    last = course.calibrations.filter(state=State.DONE, dry_run=False).first()
    return last is None or last.setup != setup or labels >= GROWTH * last.label_count


def in_force(course: Course) -> Calibration | None:
    return course.calibrations.filter(applied_at__isnull=False, undone_at=None).order_by("-applied_at", "-pk").first()


def why_stale(calibration: Calibration, course: Course) -> str:
    """Why its bound no longer speaks for the course; empty if it does."""
    if calibration.setup != present_setup(course):
        return "The course's models, components or their settings have changed since."
    stages = configuration_of(course).stages.model_dump()
    settings = {name: value for name, value in calibration.settings.items() if name != "verdict.caveat"}
    if any(_value(stages, name) != value for name, value in settings.items()):
        return "Its thresholds have been changed since."
    return ""


def why_needed(course: Course) -> str:
    """Tells staff to calibrate a course that runs other models than its weights were fitted with; else empty."""
    misfits = pipeline_for(course).components.misfits()
    if not misfits or ((calibration := in_force(course)) and calibration.setup == present_setup(course)):
        return ""
    roles = ", ".join(dict.fromkeys(misfits))
    return (
        f"The confidence of answers was tuned for other models than this course uses ({roles}), "
        "so it may answer or refuse too readily. Calibrate the course."
    )


def own_caveat(course: Course) -> float:
    """The threshold for refusing that staff chose, even where a calibration has had to lower it."""
    caveat, earlier = configuration_of(course).stages.verdict.caveat, in_force(course)
    return earlier.result["own_caveat"] if earlier and earlier.settings["verdict.caveat"] == caveat else caveat


@transaction.atomic
def apply(calibration: Calibration) -> None:
    course = _locked(calibration.course_id)
    if calibration.setup != present_setup(course):
        raise Unavailable("The course's settings changed while it was being calibrated. Start it again.")
    calibration.replaced = {name: _value(course.configuration, name) for name in calibration.settings}
    calibration.applied_at = timezone.now()
    calibration.save(update_fields=["replaced", "applied_at"])
    _write(course, calibration.settings)


@transaction.atomic
def undo(course: Course, only: str | None = None) -> Calibration:
    """Puts back what the calibration in force replaced. `only` is its id, so that a second click undoes no more."""
    locked, calibration = _locked(course.pk), in_force(course)
    if calibration is None or only not in (None, str(calibration.pk)):
        raise InvalidInput(
            "That calibration is not in force." if only else f"{course.code} has no calibration to undo."
        )
    _write(locked, calibration.replaced)
    course.configuration = locked.configuration
    calibration.undone_at = timezone.now()
    calibration.save(update_fields=["undone_at"])
    return calibration


def _locked(course_id: int) -> Course:
    return Course.objects.select_for_update().get(pk=course_id)


def _value(layer: Mapping[str, Any], name: str) -> Any:
    group, _, option = name.partition(".")
    return layer.get(group, {}).get(option)


def _write(course: Course, settings: Mapping[str, Any]) -> None:
    """None puts an option back to its default."""
    layer = copy.deepcopy(course.configuration)
    for name, value in settings.items():
        group, _, option = name.partition(".")
        options = layer.pop(group, {}) | {option: value}
        if kept := {key: setting for key, setting in options.items() if setting is not None}:
            layer[group] = kept
    earlier, course.configuration = course.configuration, layer
    configuration_of(course)  # raises if the result is not valid
    course.save(update_fields=["configuration"])
    tested_settings.end_overtaken_test(course, earlier)
