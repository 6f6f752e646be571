import shlex
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from courses.components import registry
from courses.management import base
from ragcore.extension.component import Kind
from ragcore.scaffold import NewPlugin


class Command(base.Command):
    help = "Writes a plugin package that holds one working component, and its tests."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="What the component is called.")
        parser.add_argument("--kind", required=True, help=f"One of {', '.join(Kind)}.")
        parser.add_argument("--to", metavar="FOLDER", help="A new or empty folder. Default: NAME.")

    def handle(self, *args: Any, **options: Any) -> None:
        plugin = NewPlugin.checked(options["name"], options["kind"], registry())
        folder = Path(options["to"] or plugin.name).expanduser()
        plugin.write(folder)
        steps = [f"cd {shlex.quote(str(folder))}", "pip install -e '.[test]'", "pytest", plugin.first_use]
        self.stdout.write(
            "\n  ".join([f"Wrote {plugin.package}, with the {plugin.kind} '{plugin.name}'. Next:", *steps])
        )
