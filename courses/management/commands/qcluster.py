import multiprocessing
import os
from typing import Any

from django.core.management import CommandError
from django_q import cluster
from django_q.management.commands import qcluster

from courses.management.base import ensure_database
from courses.services.course.settings_validation import check_site_defaults
from courses.worker import notifier
from courses.worker.task_queue import KillSafeQueue
from ragcore import ConfigurationError


class Command(qcluster.Command):
    help = "Runs the worker that reads and indexes uploads, and sends notifications."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            check_site_defaults()
        except ConfigurationError as error:
            raise CommandError(str(error)) from None
        ensure_database()
        os.nice(10)  # on a shared machine, students' questions go before indexing
        cluster.Queue = KillSafeQueue  # django-q2 has no setting for it
        super().handle(*args, **options)
        # Threads are safe here: the cluster's guard has been forked, and does all further forking itself.
        notifier.start()
        for guard in multiprocessing.active_children():
            guard.join()
