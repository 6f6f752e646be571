"""What each stage did for one question, how long it took, and which parts failed."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Trace:
    def __init__(self) -> None:
        self.steps: list[dict[str, Any]] = []
        self.degraded: list[str] = []
        self.failures: dict[str, str] = {}  # why, for each part that raised or broke its contract
        self.local_tokens: Counter[str] = Counter()  # read by local models, by operation; an estimate
        self._started = time.perf_counter()
        self._finished: float | None = None

    @contextmanager
    def step(self, stage: str, component: str = "core") -> Iterator[dict[str, Any]]:
        """Time a stage. What it puts in the dictionary shows in the trace."""
        details: dict[str, Any] = {"stage": stage, "component": component, "ms": 0.0}
        self.steps.append(details)
        started = time.perf_counter()
        try:
            yield details
        finally:
            details["ms"] = round((time.perf_counter() - started) * 1000, 2)

    def degrade(self, part: str, why: str = "") -> None:
        if why:
            self.failures[part] = why
        if part not in self.degraded:
            self.degraded.append(part)

    def finish(self) -> None:
        self._finished = time.perf_counter()

    def timing_ms(self) -> dict[str, float]:
        timing = {"total": ((self._finished or time.perf_counter()) - self._started) * 1000}
        for step in self.steps:
            timing[step["stage"]] = timing.get(step["stage"], 0.0) + step["ms"]
        return {stage: round(ms, 1) for stage, ms in timing.items()}
