from typing import Any

from django.core.management import CommandParser

from courses.components import configuration_of, registry
from courses.management import base
from courses.management.progress import progress_bar
from courses.services.course.courses import configure, find_course
from courses.services.course.typed_input import as_settings
from courses.services.index.build_runner import build_now
from courses.services.quality import ab_tests, calibrations, usual_values


class Command(base.Command):
    help = "Chooses a course's components and options, and prints its configuration."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE")
        parser.add_argument("changes", metavar="KIND=NAME[,NAME] or KIND.OPTION=VALUE", nargs="*")
        parser.add_argument("--reset", action="store_true", help="Start again from the site's defaults.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        course = find_course(options["course"])
        if options["changes"] or options["reset"]:
            was_testing = ab_tests.running(course)
            (usual_values.reset if options["reset"] else configure)(course, options["changes"])
            if was_testing and not ab_tests.running(course):
                self.warn("That has ended the course's A/B test.")
            with progress_bar() as progress:
                build_now(course, progress)
        if advice := calibrations.why_needed(course):
            self.warn(advice)
        described = configuration_of(course).describe(registry())
        if options["json"]:
            self.print_json(described, indent=2)
        else:
            self.stdout.write("\n".join(as_settings(described)))
