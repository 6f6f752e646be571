import json
from typing import Any

from django.core.management import CommandParser
from django.core.serializers.json import DjangoJSONEncoder

from courses.management import base
from courses.services.course.courses import find_course
from courses.services.privacy.erasure import erase_student
from courses.services.privacy.student_data import export_student


class Command(base.Command):
    help = "Prints all that a course keeps about one student, as JSON, or erases it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("user", metavar="USER", help="The LMS's id for the student; ISSUER#SUB with LTI.")
        parser.add_argument("--erase", action="store_true", help="Erase it for good. The course's totals remain.")

    def handle(self, *args: Any, **options: Any) -> None:
        course, user = find_course(options["course"]), options["user"].strip()
        if options["erase"]:
            self.stdout.write(f"Questions erased: {erase_student(course, user)}.")
        else:
            self.stdout.write(json.dumps(export_student(course, user), cls=DjangoJSONEncoder))
