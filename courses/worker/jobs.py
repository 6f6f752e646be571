"""Runs calibrations and evaluations, and keeps their state. However one ends, its row says so."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.models import Calibration, Evaluation
from courses.models.jobs import Job
from courses.worker.progress import Progress, quietly
from ragcore import AskcourseError, Unavailable
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

State = Job.State
AnyJob = Calibration | Evaluation
TASKS: dict[type[AnyJob], str] = {Calibration: "courses.tasks.calibrate", Evaluation: "courses.tasks.evaluate"}
SILENCE = timedelta(minutes=15)  # a job reports after each question, but its first may wait for a model's download
REPORT_SECONDS = 1
CUT_OFF = "It was cut off before it finished. Start it again."


def enqueue(job: AnyJob) -> None:
    from django_q.tasks import async_task

    transaction.on_commit(lambda: async_task(TASKS[type(job)], job.pk))


def ensure_daily(task: str, name: str, first_after: timedelta) -> None:
    from django_q.models import Schedule

    if not Schedule.objects.filter(func=task).exists():
        first = timezone.now() + first_after
        Schedule.objects.create(func=task, name=name, schedule_type=Schedule.DAILY, next_run=first)


def fail_silent() -> None:
    """Give up the jobs whose process has died."""
    for model in TASKS:
        dead = model.objects.filter(state=State.RUNNING, seen_at__lt=timezone.now() - SILENCE)
        if dead.exists():  # even an update of no rows would wait for SQLite's one writer
            dead.update(state=State.FAILED, error=CUT_OFF)


def nudge_waiting() -> None:
    """Queue a task for each waiting job, in case its own was lost."""
    for model in TASKS:
        for job in model.objects.filter(state=State.QUEUED):
            enqueue(job)


def run_queued(model: type[AnyJob], job_id: int, work: Callable) -> None:
    """Does nothing if the job has been taken already."""
    if model.objects.filter(pk=job_id, state=State.QUEUED).update(state=State.RUNNING, seen_at=timezone.now()):
        job = model.objects.get(pk=job_id)
        with suppress(AskcourseError), running(job) as progress:
            work(job, progress)


@contextmanager
def running(job: AnyJob, also: Progress = quietly) -> Iterator[Progress]:
    """The work inside ends with `finish`. A failure is written to the job's row, and raised again."""
    if job.pk is None:
        job.state, job.seen_at = State.RUNNING, timezone.now()
        job.save()
    written = -math.inf

    def report(step: str, done: int, total: int) -> None:
        nonlocal written
        also(step, done, total)
        if time.monotonic() - written >= REPORT_SECONDS:
            written = time.monotonic()
            _write(job, step=step, done=done, total=total)

    try:
        yield report
    except AskcourseError as error:
        _own(job).update(state=State.FAILED, error=clean_text(str(error)))
        raise
    except Exception as error:
        logger.exception("%s failed.", job)
        _own(job).update(state=State.FAILED, error=clean_text(f"{type(error).__name__}: {error}"))
        raise Unavailable(f"It failed, and nothing was changed. {type(error).__name__}: {error}") from error
    except BaseException:  # Ctrl-C, or the worker's time limit
        _own(job).update(state=State.FAILED, error=CUT_OFF)
        raise


def finish(job: AnyJob, **fields: object) -> None:
    _write(job, state=State.DONE, **fields)
    job.refresh_from_db()


def _write(job: AnyJob, **fields: object) -> None:
    if not _own(job).update(seen_at=timezone.now(), **fields):
        raise Unavailable("It was given up as cut off, or its course was deleted.")


def _own(job: AnyJob) -> QuerySet:
    return type(job).objects.filter(pk=job.pk, state=State.RUNNING)
