from typing import Any

from django.core.management import CommandError, CommandParser

from courses.management import base
from courses.models import ApiKey
from courses.services.accounts import keys
from courses.services.course.courses import find_course


class Command(base.Command):
    help = "Prints a new API key as its last line, or revokes one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="Says whose key it is.")
        parser.add_argument("--course", metavar="CODE", action="extend", nargs="+", default=[])
        parser.add_argument("--manage", action="store_true", help="It may also change its courses, and create more.")
        parser.add_argument("--revoke", action="store_true", help="Revoke every key of this name.")

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["name"]
        if options["revoke"]:
            if options["course"] or options["manage"]:
                raise CommandError("--revoke goes with no other option: a key is revoked for all of its courses.")
            if not (count := keys.revoke(ApiKey.objects.filter(name=name))):
                raise CommandError(f"There is no working key called '{name}'.")
            self.stdout.write(f"Revoked {count} of the keys called '{name}'.")
            return
        if not options["course"] and not options["manage"]:
            raise CommandError("Name the key's courses with --course CODE.")
        secret = keys.create_key(name, [find_course(code) for code in options["course"]], manage=options["manage"])
        self.warn("Keep this key safe. It cannot be shown again.")
        self.stdout.write(secret)
