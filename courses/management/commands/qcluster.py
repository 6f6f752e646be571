import os
from typing import Any

from django_q.management.commands import qcluster

from courses.management.base import ensure_database


class Command(qcluster.Command):
    help = "Runs the worker that reads and indexes uploads."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        ensure_database()
        os.nice(10)  # on a shared machine, students' questions go before indexing
        super().handle(*args, **options)
