"""Whether the service can answer, and whether uploads are being indexed."""

import socket
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Min, QuerySet
from django.utils import timezone
from django_q.models import OrmQ

from courses.models import IndexBuild, Worker
from courses.models.jobs import Job
from ragcore.index.atomic_folders import digest

SILENCE = timedelta(seconds=35)
FORGOTTEN = timedelta(days=1)  # containers come back under new names


def _node() -> str:
    """With the data folder, since one machine can run several nodes."""
    return f"{socket.gethostname()}:{digest(settings.ASKCOURSE_HOME)[:8]}"


def note_worker() -> None:
    now = timezone.now()
    _, is_new = Worker.objects.update_or_create(node=_node(), defaults={"seen_at": now})
    if is_new:
        Worker.objects.filter(seen_at__lt=now - FORGOTTEN).delete()


def forget_worker() -> None:
    Worker.objects.filter(node=_node()).delete()


def _living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE)


def worker_is_alive() -> bool:
    return _living_workers().exists()


def is_stalled(job: Job | None) -> bool:
    """Whether it waits for a worker that is not there."""
    return job is not None and job.state == Job.State.QUEUED and not worker_is_alive()


@dataclass(frozen=True)
class Backlog:
    workers: int
    tasks: int
    queued: int  # builds
    running: int
    longest_wait: timedelta


def backlog() -> Backlog:
    queued = IndexBuild.objects.filter(state=IndexBuild.State.QUEUED)
    oldest = queued.aggregate(oldest=Min("created_at"))["oldest"]
    return Backlog(
        workers=_living_workers().count(),
        tasks=OrmQ.objects.count(),
        queued=queued.count(),
        running=IndexBuild.objects.filter(state=IndexBuild.State.RUNNING).count(),
        longest_wait=timezone.now() - oldest if oldest else timedelta(),
    )
