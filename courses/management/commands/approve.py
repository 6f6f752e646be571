from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from courses.management import base
from courses.services.course.courses import find_course
from courses.services.review import faq


class Command(base.Command):
    help = "Imports a course's FAQ as approved answers: all of it, or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument(
            "file",
            metavar="FILE",
            type=Path,
            help="CSV, XLSX or JSON Lines with 'question' and 'answer'; a Markdown file; or a folder of such files.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        report = faq.import_faq(course, faq.files_at(options["file"]), base.who_runs())
        for result, answers in (("added", report.added), ("changed", report.changed)):
            for answer in answers:
                self.stdout.write(f"{result:<9} {answer}")
        for note in report.notes:
            self.warn(note)
        self.stdout.write(f"{course.code}: {report.summary}.")
