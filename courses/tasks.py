"""django-q2 tasks. Each takes only ids, and may safely run twice. Queues and schedules store their names."""

from courses.models import Calibration, Course, Evaluation
from courses.services import building, calibrating, calibrations, erasure, evaluating, jobs, totals


def build_index(course_id: int) -> None:
    building.run_queued(course_id)


def calibrate(calibration_id: int) -> None:
    jobs.run_queued(Calibration, calibration_id, calibrating.calibrate)


def calibrate_due() -> None:
    calibrations.request_due()


def evaluate(evaluation_id: int) -> None:
    jobs.run_queued(Evaluation, evaluation_id, evaluating.run)


def store_totals() -> None:
    for course in Course.objects.all():
        totals.store_past_days(course)


def erase_expired() -> None:
    erasure.erase_expired()
