"""gunicorn's configuration module."""

import os
import shutil
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # prometheus_client reads this variable when it is imported

# Longer than a proxy keeps an idle connection, or it would now and then send a request into one that we are closing.
keepalive = 75


def on_starting(server: object) -> None:
    """Give the web processes an empty folder to count in, and remove those of servers that are gone."""
    from api.settings import ASKCOURSE_HOME

    folder = ASKCOURSE_HOME / "metrics" / str(os.getpid())
    for old in folder.parent.glob("[0-9]*"):
        if old == folder or not psutil.pid_exists(int(old.name)):
            shutil.rmtree(old, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    os.environ[METRICS_FOLDER] = str(folder)


def child_exit(server: object, worker: Any) -> None:
    from prometheus_client.multiprocess import mark_process_dead

    mark_process_dead(worker.pid)


def post_worker_init(worker: object) -> None:
    """Load the models of the course that was indexed last, in the background. Before a fork they would hang."""
    from ragcore.extension.preparation import students_are_waiting

    students_are_waiting.set()
    threading.Thread(target=_warm_up, daemon=True).start()
    threading.Thread(target=_keep_sweeping, daemon=True).start()


def _warm_up() -> None:
    from django.db import connection

    from courses.models import Course
    from courses.services.ask import warm_up

    try:
        if course := Course.objects.exclude(active_build=None).order_by("-active_build__finished_at").first():
            warm_up(course)
    finally:
        connection.close()


def _keep_sweeping() -> None:
    from django.db import Error, connection

    from courses.services.course.local_models import missing_models
    from courses.worker.sweeping import SWEEP_SECONDS, sweep_indexes
    from ragcore.extension.preparation import prepare_in_background

    while True:
        with suppress(Error):
            sweep_indexes()
            for model in missing_models():
                prepare_in_background(model)
        connection.close()
        time.sleep(SWEEP_SECONDS)
