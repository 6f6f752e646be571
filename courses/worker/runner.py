"""Runs a job of any kind, in the worker or in a command. However it ends, its row says so."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import QuerySet

from courses.models.jobs import Job
from courses.worker import jobs
from courses.worker.jobs import AnyJob
from courses.worker.progress import Progress, quietly
from ragcore import AskcourseError, Unavailable
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

Work = Callable[[AnyJob, Progress], None]  # ends with `jobs.finish`
HEARTBEAT_SECONDS = 15
REPORT_SECONDS = 0.5
RECONNECT_SECONDS = 60


def run_queued(among: QuerySet[AnyJob], work: Work[AnyJob]) -> None:
    """Run the one that waits, and any that is asked for meanwhile."""
    while job := jobs.claim(among):
        run(job, work)


def run_or_follow(wanted: AnyJob, among: QuerySet[AnyJob], work: Work[AnyJob], progress: Progress = quietly) -> None:
    """Return once a queued job has ended, whichever process runs it. Raises DoesNotExist if it is deleted."""
    while wanted.is_open:
        jobs.recover_stale()
        if claimed := jobs.claim(among):
            run(claimed, work, progress)
        else:
            for other in among.filter(state=Job.State.RUNNING):
                progress(other.step or "Waiting", other.done, other.total)
            time.sleep(REPORT_SECONDS)
        wanted.refresh_from_db()


def run(claimed: AnyJob, work: Work[AnyJob], progress: Progress = quietly) -> None:
    with suppress(AskcourseError), running(claimed, progress) as report:
        work(claimed, report)


@contextmanager
def running(job: Job, also: Progress = quietly) -> Iterator[Progress]:
    """For a job that we claimed, or a new one. A failure is written to its row, and raised as an AskcourseError."""
    if job._state.adding:
        jobs.start(job)
    try:
        with _heartbeat(job):
            yield _Reporter(job, also)
    except AskcourseError as error:
        jobs.fail(job, clean_text(str(error)))
        raise
    except (OperationalError, InterfaceError) as error:
        logger.warning("%s lost the database: %s", job, error)
        _reconnect()
        jobs.give_back(job, cause := clean_text(f"The database failed: {error}"))
        raise Unavailable(cause) from error
    except OSError as error:
        jobs.fail(job, cause := f"A file could not be written or read: {error.strerror or error}.")
        raise Unavailable(cause) from error
    except Exception as error:
        logger.exception("%s failed.", job)
        jobs.fail(job, cause := clean_text(f"{type(error).__name__}: {error}"))
        raise Unavailable(f"It failed, and nothing was changed. {cause}") from error
    except BaseException:  # Ctrl-C, or the worker's time limit
        jobs.give_back(job)
        raise


def _reconnect() -> None:
    """Wait out a restart. If it takes longer, the job falls silent and is found by `recover_stale`."""
    deadline = time.monotonic() + RECONNECT_SECONDS
    connection.close()
    while time.monotonic() < deadline:
        with suppress(OperationalError):
            connection.ensure_connection()
            return
        time.sleep(REPORT_SECONDS)


class _Reporter:
    def __init__(self, job: Job, also: Progress) -> None:
        self._job, self._also = job, also
        self._step, self._written = "", -math.inf

    def __call__(self, step: str, done: int, total: int) -> None:
        self._also(step, done, total)
        if step != self._step or time.monotonic() - self._written >= REPORT_SECONDS:
            self._step, self._written = step, time.monotonic()
            if not jobs.update_own(self._job, step=step, done=done, total=total):
                raise jobs.JobTaken


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Give signs of life from a thread, since one file or one download can take many minutes."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            with suppress(DatabaseError):
                jobs.update_own(job)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
