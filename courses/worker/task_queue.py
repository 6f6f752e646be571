"""The queue between django-q2's processes, made to outlive one that is killed while idle."""

from contextlib import suppress
from queue import Empty
from typing import Any

from django_q.queues import Queue

LOCK_SECONDS = 0.1


class KillSafeQueue(Queue):
    def get(self) -> Any:
        """The usual one waits while holding the readers' lock, which a killed process would never give back."""
        while True:
            self._reader.poll(None)
            with suppress(Empty):  # another reader was quicker
                return super().get(timeout=LOCK_SECONDS)
