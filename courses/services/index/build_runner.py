"""Hands a course's index builds to the job runner, in the worker or in a command."""

from courses.models import Course, IndexBuild
from courses.services.index import build_queue
from courses.services.index.build_steps import make_index
from courses.worker import runner
from courses.worker.progress import Progress, quietly
from ragcore import Unavailable


def run_queued(course_id: int) -> None:
    runner.run_queued(IndexBuild.objects.filter(course=course_id), make_index)


def build_now(course: Course, progress: Progress = quietly) -> None:
    """Return once the index holds all that the course has stored. If another process is building, follow it."""
    if not (build_queue.needs_build(course) or course.builds.filter(state=IndexBuild.State.QUEUED).exists()):
        return
    wanted = build_queue.request_build(course, notify_worker=False)
    try:
        runner.run_or_follow(wanted, IndexBuild.objects.filter(course=course.pk), make_index, progress)
    except IndexBuild.DoesNotExist:
        raise Unavailable(f"{course.code} was deleted while it was being indexed.") from None
    course.refresh_from_db()
    if wanted.state == IndexBuild.State.FAILED:
        raise Unavailable(f"{course.code} could not be indexed, though its files are kept. {wanted.error}")
