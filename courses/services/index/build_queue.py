"""The queue of index builds. A course has at most one that is running and one that is waiting."""

import os
import socket
from dataclasses import asdict
from datetime import timedelta

import psutil
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from courses import components
from courses.models import Archive, Course, IndexBuild, Material, MaterialVersion
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest
from ragcore.index.chunking import CHUNKER_VERSION

State = IndexBuild.State
SILENCE = timedelta(seconds=90)  # after which a running build counts as dead
MOST_ATTEMPTS = 3


def recipe(course: Course) -> str:
    """A digest of the settings that an index depends on. Thresholds and the like are not among them."""
    configuration = components.configuration_of(course)
    kinds = (Kind.PARSER, Kind.EMBEDDER, Kind.RETRIEVER)
    chosen = [asdict(choice) for kind in kinds for choice in configuration.components[kind]]
    labels = settings.ASKCOURSE_MODELS.get(components.EMBEDDER_ROLE, {})
    return digest([chosen, labels, configuration.stages.chunking.model_dump(), CHUNKER_VERSION, course.language])


def needs_build(course: Course) -> bool:
    unfinished = [MaterialVersion.State.PENDING, MaterialVersion.State.READ]
    made_with = Course.objects.filter(pk=course.pk).values_list("active_build__recipe", flat=True).first()
    return (
        (made_with is not None and made_with != recipe(course))
        or course.materials.filter(current__state__in=unfinished).exists()
        or course.archives.filter(unpacked_at=None).exists()
    )


def request_build(course: Course, *, notify_worker: bool = True) -> IndexBuild:
    """The waiting build, which will see everything that has been stored so far."""
    build, created = IndexBuild.objects.get_or_create(course=course, state=State.QUEUED)
    if created and notify_worker:
        transaction.on_commit(lambda: _nudge(course.pk))
    return build


def request_if_needed(course: Course, *, notify_worker: bool = True) -> None:
    if needs_build(course):
        request_build(course, notify_worker=notify_worker)


def _nudge(course_id: int) -> None:
    from django_q.tasks import async_task

    async_task("courses.tasks.build_index", course_id)


def nudge_waiting() -> None:
    """Queue a task for each build that could start, in case its own was lost."""
    _request_forgotten()
    busy = IndexBuild.objects.filter(state=State.RUNNING).values("course")
    for build in IndexBuild.objects.filter(state=State.QUEUED).exclude(course__in=busy):
        _nudge(build.course_id)


def _request_forgotten() -> None:
    """A process that was killed between storing a file and asking for its build left it waiting."""
    given_up = IndexBuild.objects.filter(
        course=OuterRef("course"), state=State.FAILED, finished_at__gt=OuterRef("stored_at")
    )
    waiting = (
        Material.objects.filter(current__state=MaterialVersion.State.PENDING).alias(stored_at=F("current__created_at")),
        Archive.objects.filter(unpacked_at=None).alias(stored_at=F("created_at")),
    )
    busy = IndexBuild.objects.filter(state__in=[State.QUEUED, State.RUNNING]).values("course")
    for rows in waiting:
        for course_id in set(rows.exclude(Exists(given_up)).exclude(course__in=busy).values_list("course", flat=True)):
            IndexBuild.objects.get_or_create(course_id=course_id, state=State.QUEUED)


def claim(course_id: int) -> IndexBuild | None:
    """The course's waiting build, now ours to run; None if there is none, or while another runs."""
    builds = IndexBuild.objects.filter(course=course_id)
    runner = f"{socket.gethostname()}:{os.getpid()}"
    try:
        with transaction.atomic():
            claimed = builds.filter(state=State.QUEUED).update(
                state=State.RUNNING, attempts=F("attempts") + 1, runner=runner, seen_at=timezone.now()
            )
            return builds.get(state=State.RUNNING) if claimed else None
    except IntegrityError:
        return None


def update_own(build: IndexBuild, **fields: object) -> bool:
    """Write to a build that we claimed. False if it has been taken from us."""
    ours = IndexBuild.objects.filter(pk=build.pk, state=State.RUNNING, attempts=build.attempts)
    return bool(ours.update(seen_at=timezone.now(), **fields))


def fail(build: IndexBuild, error: str) -> None:
    update_own(build, state=State.FAILED, error=error, finished_at=timezone.now())


def give_back(build: IndexBuild, cause: str = "The machine may be short of memory or time.") -> None:
    """Queue an interrupted build again. What it had read and embedded is not lost."""
    if build.attempts >= MOST_ATTEMPTS:
        fail(build, f"The build was cut off {build.attempts} times. {cause}")
        return
    try:
        with transaction.atomic():
            update_own(build, state=State.QUEUED, step="", done=0, total=0)
    except IntegrityError:
        fail(build, "The build was cut off. The next one takes over its work.")


def recover_stale() -> None:
    for build in IndexBuild.objects.filter(state=State.RUNNING):
        if _runner_is_gone(build.runner) or (build.seen_at or build.created_at) < timezone.now() - SILENCE:
            give_back(build)


def _runner_is_gone(runner: str) -> bool:
    host, _, pid = runner.rpartition(":")
    try:
        return host == socket.gethostname() and psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def latest(course: Course) -> IndexBuild | None:
    """The build that is running, or else the newest."""
    return course.builds.filter(state=State.RUNNING).first() or course.builds.first()
