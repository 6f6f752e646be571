import getpass
import json
import os
import sys
from contextlib import suppress
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from courses import access
from courses.management import base
from courses.models import Course
from courses.services.course.courses import ensure_course, find_course
from courses.services.sources import calling, connections, status

TOKEN_VARIABLE = "ASKCOURSE_SOURCE_TOKEN"
FORMS = {"add": ["KIND", "ADDRESS"], "list": [], "remove": ["ID"]}


class Command(base.Command):
    help = f"Adds, lists or removes a course's sources. A token is read from {TOKEN_VARIABLE}, or standard input."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("course", metavar="COURSE", help="The course's code. `add` creates it if it is new.")
        parser.add_argument("action", choices=FORMS, metavar="add KIND ADDRESS | list | remove ID")
        parser.add_argument("words", nargs="*", metavar="...")
        parser.add_argument("--option", metavar="NAME=VALUE", action="append", default=[], help="For `add`.")

    def handle(self, *args: Any, **options: Any) -> None:
        action, words = options["action"], options["words"]
        if len(words) != len(FORMS[action]) or (options["option"] and action != "add"):
            raise CommandError(f"Write: askcourse source COURSE {' '.join([action, *FORMS[action]])}")
        if action == "add":
            self._add(options["course"], words[0], words[1], dict(map(_option, options["option"])))
        elif action == "remove":
            self._remove(find_course(options["course"]), words[0])
        else:
            self._list(find_course(options["course"]))

    def _add(self, code: str, kind: str, address: str, options: dict[str, Any]) -> None:
        token = _token() if calling.class_of(kind).token_help else ""
        with transaction.atomic():  # a wrong address leaves no new course behind
            course = ensure_course(code, None)
            source = connections.store(connections.draft(course, kind, address, options, by_operator=True), token)
        self.stdout.write(f"Source {source.pk} of {course.code} is {source}. `askcourse sync {course.code}` reads it.")

    def _list(self, course: Course) -> None:
        for one in (found := status.of_course(course)):
            at = one.source.synced_at
            facts = [f"synced {access.when_in(at, course.zone)}" if at else "never synced", one.error]
            self.stdout.write("  ".join([str(one.source.pk), one.source.kind, one.source.address, *facts]).strip())
        if not found:
            self.warn(f"{course.code} has no sources.")

    def _remove(self, course: Course, wanted: str) -> None:
        if not (source := next((one for one in course.sources.all() if str(one.pk) == wanted), None)):
            raise CommandError(f"{course.code} has no source '{wanted}'. `source {course.code} list` gives their ids.")
        if warning := connections.remove(source):
            self.warn(f"Warning: {warning}")
        self.stdout.write(f"Removed {source}, with its materials.")


def _token() -> str:
    """Never an argument, which other users of the machine could read."""
    given = os.environ.get(TOKEN_VARIABLE) or (
        getpass.getpass("Token: ") if sys.stdin.isatty() else sys.stdin.readline()
    )
    return given.strip()


def _option(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise CommandError(f"'{pair}' is not of the form NAME=VALUE.")
    if value.startswith(("[", "{")):
        with suppress(ValueError):
            return name, json.loads(value)
    return name, value
