from argparse import BooleanOptionalAction
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from courses.management import base
from courses.management.progress import progress_bar
from courses.models import Course
from courses.services.course.courses import ensure_course
from courses.services.course.typed_input import parse_pairs, parse_time
from courses.services.index import build_queue
from courses.services.index.build_runner import build_now
from courses.services.materials import materials, upload_reports, versions
from courses.services.materials.ingest import take_paths
from courses.services.students.addresses import checked_address
from ragcore import Unavailable


class Command(base.Command):
    help = "Takes files, folders and archives into a course, and returns when they are searchable."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="The course's code. It is created if it is new.")
        parser.add_argument("paths", metavar="PATH", nargs="+", type=Path)
        parser.add_argument("--language", metavar="CODE", help="Such as en or de, or mul for mixed. Default: detected.")
        parser.add_argument("--release", metavar="WHEN", help="Keep these from students until then (ISO 8601).")
        parser.add_argument("--withdraw", metavar="WHEN", help="Keep these from students from then on.")
        parser.add_argument("--staff-only", action=BooleanOptionalAction, help="Never use these to answer students.")
        parser.add_argument("--notes", action=BooleanOptionalAction, help="Let students see speaker notes.")
        parser.add_argument("--meta", metavar="KEY=VALUE", action="append", default=[], help="Metadata for filters.")
        parser.add_argument("--date", metavar="WHEN", help="When these were issued, so that later news comes first.")
        parser.add_argument("--url", metavar="ADDRESS", help="Where these live, such as a page or a recording.")
        parser.add_argument("--read-again", action="store_true", help="Read even the files that have not changed.")

    def handle(self, *args: Any, **options: Any) -> None:
        paths = options["paths"]
        if not any(path.exists() for path in paths):
            raise CommandError(f"There is no file or folder called '{paths[0]}'.")
        with transaction.atomic():  # a wrong option leaves no new course behind
            course = ensure_course(options["course"], options["language"])
            settings = _settings(course, options)
        with progress_bar() as progress:
            if course.archives.filter(unpacked_at=None).exists():  # they came first, and may be older exports
                with suppress(Unavailable):  # the build below says why
                    build_now(course, progress)
            try:
                receipts = take_paths(course, paths, settings, progress)
                if options["read_again"]:
                    receipts = [_read_again(course, receipt) for receipt in receipts]
            finally:
                build_queue.request_if_needed(course, notify_worker=False)
            build_now(course, progress)
        self._report(course, upload_reports.report(course, receipts))

    def _report(self, course: Course, lines: list[upload_reports.Line]) -> None:
        for line in lines:
            text = f"{line.result:<9} {line.name}" + (f": {' '.join(line.notes)}" if line.notes else "")
            (self.warn if line.result == upload_reports.FAILED else self.stdout.write)(text)
        build = course.active_build
        for warning in build.warnings if build else ():
            self.warn(f"Warning: {warning}")
        index = f" Passages in the index: {build.passage_count:,}. Language: {build.language}." if build else ""
        self.stdout.write(f"{course.code}: {upload_reports.summary(lines)}.{index}")
        if not any(line.material or line.result == upload_reports.FAILED for line in lines):
            raise CommandError("There was no file to read.")
        if any(line.result == upload_reports.FAILED for line in lines):
            raise SystemExit(1)


def _settings(course: Course, options: dict[str, Any]) -> materials.MaterialSettings:
    release, withdraw, issued = (
        None if options[name] is None else parse_time(options[name], course.zone)
        for name in ("release", "withdraw", "date")
    )
    if release and withdraw and withdraw <= release:
        raise CommandError("The withdrawal time must be after the release time.")
    return materials.MaterialSettings(
        metadata=parse_pairs(options["meta"]),
        staff_only=options["staff_only"],
        release_at=release,
        withdraw_at=withdraw,
        include_notes=options["notes"],
        source_url=options["url"] and checked_address(options["url"]),
        issued_at=issued,
        by=base.who_runs(),
    )


def _read_again(course: Course, receipt: upload_reports.Receipt) -> upload_reports.Receipt:
    if receipt.action not in (materials.Change.UNCHANGED, materials.Change.UPDATED):
        return receipt
    versions.read_again(materials.find_material(course, receipt.name))
    return upload_reports.Receipt(receipt.name, materials.Change.ADDED, receipt.reason)
