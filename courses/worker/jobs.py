"""The queue of jobs of every kind. Their state is in their own rows, and a django-q2 task is only a nudge."""

import os
import socket
from datetime import timedelta
from typing import Any, TypeVar

import psutil
from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from courses.models.jobs import Job
from ragcore import Unavailable

State = Job.State
AnyJob = TypeVar("AnyJob", bound=Job)
SILENCE = timedelta(seconds=90)  # after which a running job counts as dead
MOST_ATTEMPTS = 3
CUT_OFF = "It was cut off before it finished. Start it again."


class JobTaken(Unavailable):
    def __init__(self) -> None:
        super().__init__("It was given up as cut off, or its course was deleted.")


def _of_each_kind(*states: str) -> list[QuerySet[Any]]:
    return [model._default_manager.filter(state__in=states) for model in apps.get_models() if issubclass(model, Job)]


def enqueue(job: Job) -> None:
    from django_q.tasks import async_task

    transaction.on_commit(lambda: async_task(job.task, job.task_argument))


def ensure_daily(task: str, name: str, first_after: timedelta) -> None:
    from django_q.models import Schedule

    if not Schedule.objects.filter(func=task).exists():
        first = timezone.now() + first_after
        Schedule.objects.create(func=task, name=name, schedule_type=Schedule.DAILY, next_run=first)


def nudge_waiting() -> None:
    """Queue a task for each job that could start, in case its own was lost."""
    for queued, running in zip(_of_each_kind(State.QUEUED), _of_each_kind(State.RUNNING), strict=True):
        for job in queued.exclude(course__in=running.values("course")):
            enqueue(job)


def queue_is_stuck() -> bool:
    """Whether a job has waited for long, while none was being worked on."""
    since = timezone.now() - SILENCE
    waits = any(queued.filter(created_at__lt=since).exists() for queued in _of_each_kind(State.QUEUED))
    return waits and not any(rows.filter(seen_at__gt=since).exists() for rows in _of_each_kind(*State))


def claim(among: QuerySet[AnyJob]) -> AnyJob | None:
    """The one that waits, now ours to run. None if none does, or while a constraint of its kind lets no other run."""
    runner = f"{socket.gethostname()}:{os.getpid()}"
    try:
        with transaction.atomic():
            claimed = among.filter(state=State.QUEUED).update(
                state=State.RUNNING, attempts=F("attempts") + 1, runner=runner, seen_at=timezone.now()
            )
            return among.get(state=State.RUNNING) if claimed else None
    except IntegrityError:
        return None


def start(job: Job) -> None:
    """Store a new job as ours, so that no worker takes it."""
    with transaction.atomic():
        job.save()
        claim(type(job)._default_manager.filter(pk=job.pk))
    job.refresh_from_db()


def update_own(job: Job, **fields: object) -> bool:
    """Write to a job that we claimed. False if it has been taken from us."""
    ours = type(job)._default_manager.filter(pk=job.pk, state=State.RUNNING, attempts=job.attempts)
    return bool(ours.update(seen_at=timezone.now(), **fields))


def finish(job: Job, **results: object) -> None:
    if not update_own(job, state=State.DONE, step="", done=0, total=0, finished_at=timezone.now(), **results):
        raise JobTaken
    job.refresh_from_db()


def fail(job: Job, error: str) -> None:
    update_own(job, state=State.FAILED, error=error, finished_at=timezone.now())


def give_back(job: Job, cause: str = "The machine may be short of memory or time.") -> None:
    """Queue an interrupted job again, if it is of a kind that can go on."""
    if not job.resumable:
        fail(job, CUT_OFF)
    elif job.attempts >= MOST_ATTEMPTS:
        fail(job, f"It was cut off {job.attempts} times. {cause}")
    else:
        try:
            with transaction.atomic():
                update_own(job, state=State.QUEUED, step="", done=0, total=0)
        except IntegrityError:
            fail(job, "It was cut off. The next one takes over its work.")


def recover_stale() -> None:
    """Give back the jobs whose process has died."""
    for running in _of_each_kind(State.RUNNING):
        for job in running:
            if _runner_is_gone(job.runner) or (job.seen_at or job.created_at) < timezone.now() - SILENCE:
                give_back(job)


def _runner_is_gone(runner: str) -> bool:
    host, _, pid = runner.rpartition(":")
    try:
        return host == socket.gethostname() and psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)
