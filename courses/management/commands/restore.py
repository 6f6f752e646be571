from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from courses.backup.restoring import restore
from courses.management import base


class Command(base.Command):
    help = "Fills a new data folder, or a database with no courses, from a backup."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            manifest = restore(path)
        except OSError as error:
            raise CommandError(f"{path} could not be restored: {error.strerror or error}.") from error
        base.migrate()
        courses, uploads = manifest.tables["courses.course"].rows, len(manifest.uploads)
        self.stdout.write(
            f"Restored the site as of {manifest.created_at:%Y-%m-%d %H:%M} UTC. "
            f"Courses: {courses:,}. Uploaded files: {uploads:,}."
        )
