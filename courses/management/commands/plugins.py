from dataclasses import asdict
from typing import Any

from django.core.management import CommandParser

from courses.components import registry
from courses.management import base


class Command(base.Command):
    help = "Lists the installed components, and any plugin that failed to load."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        entries = sorted(registry().components(), key=lambda entry: entry.kind)
        rows = [{"kind": e.kind, "name": e.name, "package": e.package, "version": e.version} for e in entries]
        failures = [{"kind": None, "name": None, **asdict(failure)} for failure in registry().failures]
        if options["json"]:
            self.print_json(rows + failures, indent=2)
            return
        for row in rows:
            self.stdout.write("{kind:<16} {name:<24} {package} {version}".format(**row))
        for failure in failures:
            self.stdout.write("failed to load   {package} {version}: {error}".format(**failure))
