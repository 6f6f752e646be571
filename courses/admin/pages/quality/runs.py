"""What the pages of calibration and evaluation share: which run is shown, and the progress of an open one."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from courses.admin.support.scoping import ids
from courses.models.jobs import Job
from courses.worker import health


def by_id(rows: QuerySet, given: str) -> Any:
    if not (row := rows.filter(pk__in=ids([given])).first()):
        raise Http404
    return row


def chosen_run(request: HttpRequest, runs: QuerySet) -> Any:
    """The one that the address names, or else the newest that has ended."""
    if "run" in request.GET:
        return by_id(runs, request.GET["run"])
    return runs.filter(state__in=[Job.State.DONE, Job.State.FAILED]).first()


def progress_of(request: HttpRequest, runs: Sequence[Job]) -> dict[str, Any]:
    job = next((run for run in reversed(runs) if run.is_open), None)
    # Reloading would wipe a form that has just been refused.
    return {"open_job": job, "stalled": health.is_stalled(job), "reloads": job is not None and request.method == "GET"}
