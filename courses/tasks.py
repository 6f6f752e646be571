"""django-q2 tasks. Each takes only ids, and may safely run twice. Queues and schedules store their names."""

from courses.models import Calibration, Course, CourseSource, Evaluation
from courses.services.index import build_runner
from courses.services.materials import versions
from courses.services.metrics import totals
from courses.services.privacy import erasure
from courses.services.quality import calibration_run, calibrations, evaluation_run
from courses.services.sources import syncing
from courses.worker import runner
from courses.worker.log_privacy import handling_questions


def build_index(course_id: int) -> None:
    build_runner.run_queued(course_id)


@handling_questions()
def calibrate(calibration_id: int) -> None:
    runner.run_queued(Calibration.objects.filter(pk=calibration_id), calibration_run.calibrate)


def calibrate_due() -> None:
    calibrations.request_due()


@handling_questions()
def evaluate(evaluation_id: int) -> None:
    runner.run_queued(Evaluation.objects.filter(pk=evaluation_id), evaluation_run.run)


def sync_source(source_id: int) -> None:
    syncing.run_queued(source_id)
    if course_id := CourseSource.objects.filter(pk=source_id).values_list("course", flat=True).first():
        build_runner.run_queued(course_id)


def sync_due() -> None:
    syncing.request_due()


def store_totals() -> None:
    for course in Course.objects.all():
        totals.store_past_days(course)


def erase_expired() -> None:
    erasure.erase_expired()
    versions.delete_expired()
