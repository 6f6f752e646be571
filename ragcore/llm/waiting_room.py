"""Bounds how many of a process's questions wait for language models, so that the others still find a thread."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager


class WaitingRoom:
    def __init__(self, places: int) -> None:
        self._places, self._taken, self._lock = places, Counter[str](), threading.Lock()

    @contextmanager
    def place(self, provider: str, *, shared: bool) -> Iterator[bool]:
        """False if there is none. Where providers share the room, a slow one leaves a quarter to the others."""
        most = self._places - self._places // 4 if shared else self._places
        with self._lock:
            is_free = self._taken.total() < self._places and self._taken[provider] < most
            self._taken[provider] += is_free
        try:
            yield is_free
        finally:
            with self._lock:
                self._taken[provider] -= is_free
