from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from courses.backup.container import is_backup
from courses.backup.saving import back_up
from courses.management import base


class Command(base.Command):
    help = "Writes the database, the uploaded files and the secret key to one file. The site may go on serving."
    needs_database = False  # an older database is backed up as it is

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="An earlier backup of this name is replaced.")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"]
        try:
            if path.exists() and not _may_be_replaced(path):
                raise CommandError(f"{path} exists and is not a backup. Choose another name.")
            saved = back_up(path.resolve())
        except OSError as error:
            raise CommandError(f"The backup {path} could not be written: {error.strerror or error}.") from error
        for name in saved.missing:
            self.warn(f"Warning: the uploaded file {name} is missing from the storage, and so from the backup.")
        courses, uploads = saved.manifest.tables["courses.course"].rows, len(saved.manifest.uploads)
        self.stdout.write(f"Backed up to {path}. Courses: {courses:,}. Uploaded files: {uploads:,}.")
        self.warn("Keep it secret: it holds the site's secret key, students' questions and unreleased materials.")


def _may_be_replaced(path: Path) -> bool:
    return path.is_file() and (path.stat().st_size == 0 or is_backup(path))
