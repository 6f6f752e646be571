"""gunicorn's configuration module."""

import threading


def post_worker_init(worker: object) -> None:
    """Load the models of the course that was indexed last, in the background. Before a fork they would hang."""
    threading.Thread(target=_warm_up, daemon=True).start()


def _warm_up() -> None:
    from django.db import connection

    from courses.models import Course
    from courses.services.ask import warm_up

    try:
        if course := Course.objects.exclude(active_build=None).order_by("-active_build__finished_at").first():
            warm_up(course)
    finally:
        connection.close()
