from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.management import CommandParser
from django.db import DatabaseError, connection

from courses.components import registry, site_layer
from courses.management import base
from courses.models import Course
from courses.services.course import plugins
from ragcore import ConfigurationError


class Command(base.Command):
    help = "Lists the installed components, their options and courses, and any plugin that failed."
    needs_database = False  # it has to work when little else does

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            site_layer()
            courses = (
                list(Course.objects.all()) if Course._meta.db_table in connection.introspection.table_names() else []
            )
            problems = [problem for course in courses for problem in plugins.problems(course)]
        except (ConfigurationError, DatabaseError) as error:
            self.warn(f"Courses are left out: {' '.join(str(error).split())}")
            courses, problems = [], []
        installed = plugins.installed(courses)
        if options["json"]:
            failures = [{"kind": None, "name": None, **asdict(failure)} for failure in registry().failures]
            self.print_json([*map(_as_json, installed), *failures], indent=2)
        else:
            self.stdout.write("\n".join(_lines(installed)))
        for problem in problems:
            state = "failed lately" if problem.count else "cannot be used"
            self.warn(f"{problem.course.code}: the {problem.part} {state}: {problem.why}")


def _as_json(item: plugins.Installed) -> dict[str, Any]:
    entry = item.entry
    row = {"kind": entry.kind, "name": entry.name, "package": entry.package, "version": entry.version}
    return row | {"options": {option.name: option.default for option in item.options}, "courses": item.courses}


def _lines(installed: list[plugins.Installed]) -> Iterator[str]:
    for item in installed:
        entry = item.entry
        yield f"{entry.kind:<16} {entry.name:<24} {entry.package} {entry.version}"
        if item.options:
            defaults = " ".join(f"{option.name}={option.shown_default}" for option in item.options)
            yield f"{'':<18} default options: {defaults}"
        if item.courses:
            yield f"{'':<18} courses: {', '.join(item.courses)}"
    for failure in registry().failures:
        yield f"failed to load   {failure.package} {failure.version}: {failure.error}"
