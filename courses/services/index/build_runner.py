"""Runs index builds, in the worker or in a command, and keeps their state and progress up to date."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import DatabaseError, InterfaceError, OperationalError, connection

from courses.models import Course, IndexBuild
from courses.pgvector.tables import drop_unused_tables
from courses.services.index import build_queue
from courses.services.index.build_steps import BuildTaken, make_index
from courses.worker.progress import Progress, quietly
from ragcore import AskcourseError, Unavailable
from ragcore.text.cleaning import clean_text

logger = logging.getLogger(__name__)

PULSE_SECONDS = 15
REPORT_SECONDS = 0.5
RECONNECT_SECONDS = 60


def run_queued(course_id: int) -> None:
    """Run the course's waiting build, and any that is asked for meanwhile."""
    while build := build_queue.claim(course_id):
        run(build)


def build_now(course: Course, progress: Progress = quietly) -> None:
    """Return once the index holds all that the course has stored. If another process is building, follow it."""
    if not (build_queue.needs_build(course) or course.builds.filter(state=IndexBuild.State.QUEUED).exists()):
        return
    wanted = build_queue.request_build(course, notify_worker=False)
    while wanted.is_open:
        build_queue.recover_stale()
        if claimed := build_queue.claim(course.pk):
            run(claimed, progress)
        else:
            for other in course.builds.filter(state=IndexBuild.State.RUNNING):
                progress(other.step or "Waiting", other.done, other.total)
            time.sleep(REPORT_SECONDS)
        try:
            wanted.refresh_from_db()
        except IndexBuild.DoesNotExist:
            raise Unavailable(f"{course.code} was deleted while it was being indexed.") from None
    course.refresh_from_db()
    if wanted.state == IndexBuild.State.FAILED:
        raise Unavailable(f"{course.code} could not be indexed, though its files are kept. {wanted.error}")


def run(build: IndexBuild, progress: Progress = quietly) -> None:
    """However this ends, the active index is either the old one or the whole new one."""
    try:
        with _pulse(build):
            make_index(build, _Reporter(build, progress))
    except BuildTaken:
        logger.info("The build %s was taken over or deleted.", build.pk)
    except AskcourseError as error:
        build_queue.fail(build, clean_text(str(error)))
    except (OperationalError, InterfaceError) as error:
        logger.warning("The build %s lost the database: %s", build.pk, error)
        _reconnect()
        build_queue.give_back(build, clean_text(f"The database failed: {error}"))
    except OSError as error:
        build_queue.fail(build, f"A file could not be written or read: {error.strerror or error}.")
    except Exception as error:
        logger.exception("The build %s failed.", build.pk)
        build_queue.fail(build, clean_text(f"{type(error).__name__}: {error}"))
    except BaseException:  # Ctrl-C, or the worker's time limit
        build_queue.give_back(build)
        raise
    drop_unused_tables()


def _reconnect() -> None:
    """Wait out a restart. If it takes longer, the build falls silent and is found by `recover_stale`."""
    deadline = time.monotonic() + RECONNECT_SECONDS
    connection.close()
    while time.monotonic() < deadline:
        with suppress(OperationalError):
            connection.ensure_connection()
            return
        time.sleep(REPORT_SECONDS)


class _Reporter:
    def __init__(self, build: IndexBuild, also: Progress) -> None:
        self._build, self._also = build, also
        self._step, self._written = "", -math.inf

    def __call__(self, step: str, done: int, total: int) -> None:
        self._also(step, done, total)
        if step != self._step or time.monotonic() - self._written >= REPORT_SECONDS:
            self._step, self._written = step, time.monotonic()
            if not build_queue.update_own(self._build, step=step, done=done, total=total):
                raise BuildTaken


@contextmanager
def _pulse(build: IndexBuild) -> Iterator[None]:
    """Give signs of life from a thread, since one file or one download can take many minutes."""
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(PULSE_SECONDS):
            with suppress(DatabaseError):
                build_queue.update_own(build)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
