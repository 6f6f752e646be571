from typing import Any

from django.core.management import CommandError, CommandParser

from courses.management import base
from courses.management.progress import progress_bar
from courses.models import SourceSync
from courses.services.course.courses import find_course
from courses.services.index.build_runner import build_now
from courses.services.sources import status, syncing


class Command(base.Command):
    help = "Syncs every source of a course, and returns when the result is searchable."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        if not (sources := list(course.sources.all())):
            raise CommandError(f"{course.code} has no sources. Add one with `askcourse source {course.code} add`.")
        with progress_bar() as progress:
            syncs = [syncing.sync_now(source, progress) for source in sources]
            for job in syncs:
                self._report(job)
            build_now(course, progress)
        for job in syncs:
            self._report_reading(job)
        if any(job.error or job.failures for job in syncs):
            raise SystemExit(1)

    def _report(self, job: SourceSync) -> None:
        for name, what in job.changes:
            self.stdout.write(f"{name}: {what}")
        for name, why in job.failures:
            self.warn(f"{name}: failed. {why}")
        for warning in job.warnings:
            self.warn(f"Warning: {warning}")
        if job.error:
            self.warn(f"{job.source}: failed. {job.error}")
        else:
            self.stdout.write(f"{job.source}: {status.summary(job)}.")

    def _report_reading(self, job: SourceSync) -> None:
        changed = {name for name, _ in job.changes}
        for name, problem in status.Status(job.source).reading_problems:
            if name in changed:
                self.warn(f"Warning: {name}: {problem}")
