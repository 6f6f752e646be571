"""What a course has spent on paid models this month."""

import threading
from typing import Protocol


class Wallet(Protocol):
    def reserve(self, usd: float, limit: float) -> bool:
        """Add the amount unless that would pass the limit, as one step that no other caller can come between."""

    def add(self, usd: float) -> None:
        """Add what was spent; or, below zero, give back what was reserved and not spent."""


class MemoryWallet:
    """For use as a library, where the limit lasts as long as the object."""

    def __init__(self) -> None:
        self._usd, self._lock = 0.0, threading.Lock()

    def reserve(self, usd: float, limit: float) -> bool:
        with self._lock:
            if affordable := self._usd + usd <= limit:
                self._usd += usd
            return affordable

    def add(self, usd: float) -> None:
        with self._lock:
            self._usd += usd
