"""The shapes of the charts. Templates draw them as SVG, with the figures beside them as text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from courses import words
from courses.services.metrics.dashboard import Period

MOST_DATE_LABELS = 7


@dataclass(frozen=True)
class Bar:
    name: str
    value: float
    share: float  # of all the bars, in per cent
    tone: str = ""


def bars(values: Iterable[tuple[str, float]], tones: Sequence[str] = ()) -> list[Bar]:
    named = list(values)
    total = sum(value for _, value in named) or 1
    return [
        Bar(name, value, 100 * value / total, tones[place] if tones else "")
        for place, (name, value) in enumerate(named)
    ]


def time_bars(timing_ms: Mapping[str, float]) -> list[Bar]:
    return bars((words.plain(words.STAGES, stage), ms) for stage, ms in timing_ms.items() if stage != "total")


def columns(periods: Sequence[Period]) -> dict[str, Any]:
    """A stacked column for each period. Places and sizes are in per cent of the drawing."""
    top = _round_top(max(period.by_status.total() for period in periods))
    slot, every = 100 / len(periods), math.ceil(len(periods) / MOST_DATE_LABELS)
    width, drawn = min(0.75 * slot, 8), []
    for number, period in enumerate(periods):
        parts, y = [], 100.0
        for status, name in words.VERDICTS.items():
            height = 100 * period.by_status[status] / top
            y -= height
            parts.append({"tone": status, "name": name, "count": period.by_status[status], "y": y, "height": height})
        middle = (number + 0.5) * slot
        drawn.append(
            {"period": period, "x": middle - width / 2, "middle": middle, "parts": parts, "dated": not number % every}
        )
    ticks = [{"value": top * half // 2, "y": 100 - 50 * half} for half in range(3)]
    return {"columns": drawn, "width": width, "ticks": ticks, "days": periods[0].days}


def _round_top(most: int) -> int:
    """A round, even number that no column passes."""
    unit = 2 * 10 ** max(0, len(str(most // 2)) - 1)
    return max(2, math.ceil(most / unit) * unit)
