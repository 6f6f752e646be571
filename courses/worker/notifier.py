"""The worker's threads that tell staff. As tasks they would wait behind a build, which can take hours."""

import functools
import logging
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections

from courses.services.notifications import deliveries, scheduling

logger = logging.getLogger(__name__)

ROUND_SECONDS = 2
DIGEST_SECONDS = 60
FORGETTING_SECONDS = 24 * 3600


def start() -> None:
    """A thread for each step, so that a slow mail server holds up no webhook, and a morning's digests no alert."""
    if not (channels := deliveries.channels()):
        return
    steps: list[tuple[Callable[[], None], int]] = [
        (scheduling.alert_distress, ROUND_SECONDS),
        (scheduling.queue_digests, DIGEST_SECONDS),
        (scheduling.forget_old, FORGETTING_SECONDS),
        *((functools.partial(deliveries.send_due, channel), ROUND_SECONDS) for channel in channels),
    ]
    for step in steps:
        threading.Thread(target=_repeat, args=step, daemon=True).start()


def _repeat(step: Callable[[], None], seconds: int) -> None:
    while True:
        try:
            close_old_connections()
            step()
        except Exception:  # the database may come back
            logger.exception("Notifications are held up.")
        time.sleep(seconds)
