from typing import Any

from django.core.management import CommandParser

from courses.management import base
from courses.management.progress import progress_bar
from courses.services.course.courses import find_course
from courses.services.index.build_runner import build_now
from courses.services.materials import edits
from courses.services.materials.materials import find_material


class Command(base.Command):
    help = "Removes a material from a course."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("name", metavar="NAME", help="The material's name, as `ingest` printed it.")

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        material = find_material(course, options["name"])
        edits.remove(material, notify_worker=False)
        self.stdout.write(f"Removed {material.name} from {course.code}.")
        with progress_bar() as progress:
            build_now(course, progress)
