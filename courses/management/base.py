"""What our commands have in common: one line for a user's mistake, and a database that is ready."""

import getpass
import json
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import DatabaseError, connection
from filelock import FileLock

from courses import migrations
from ragcore import AskcourseError


def who_runs() -> str:
    """For a material's history."""
    with suppress(KeyError, OSError):  # a container's user may have no name
        return f"{getpass.getuser()}, on the command line"
    return "The command line"


class Command(BaseCommand):
    requires_system_checks = []  # they would load the admin and the API, which takes longer than a question
    needs_database = True
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.called_from_command_line = False  # so that a wrong argument is one line, without the usage
        parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        # Django would put "CommandError: " in front of each message; api.cli prints them plainly.
        super().run_from_argv([*argv[:2], "--traceback", *argv[2:]])

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                ensure_database()
            return super().execute(*args, **options)
        except AskcourseError as error:
            raise CommandError(str(error)) from error

    def print_json(self, value: object, indent: int | None = None) -> None:
        self.stdout.write(json.dumps(value, indent=indent))
        self.stdout.flush()

    def warn(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


@contextmanager
def setting_up() -> Iterator[None]:
    """One process at a time, of all the machines that share the database."""
    if connection.vendor != "postgresql":
        with FileLock(settings.ASKCOURSE_HOME / ".migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('askcourse set-up'))")
        try:
            yield
        finally:
            with suppress(DatabaseError):  # a lost connection has let go already
                cursor.execute("SELECT pg_advisory_unlock(hashtext('askcourse set-up'))")


def migrate() -> None:
    with setting_up():
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def ensure_database() -> None:
    """Create a new database. Upgrading an old one is left to `migrate`, so that its owner can back it up first."""
    with setting_up():  # another command may be creating it
        applied = _applied_migrations()
    if not applied:
        migrate()
    elif {module.name for module in pkgutil.iter_modules(migrations.__path__)} - applied:
        raise CommandError("The database is from an older askcourse. Run `askcourse migrate` to upgrade it.")


def _applied_migrations() -> set[str]:
    # Django's own check imports every migration of every app.
    if "django_migrations" not in connection.introspection.table_names():
        return set()
    with connection.cursor() as cursor:
        cursor.execute("SELECT name FROM django_migrations WHERE app = 'courses'")
        return {name for (name,) in cursor.fetchall()}
