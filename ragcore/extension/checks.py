"""Holds the numbers that a component returns to its contract."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real

from ragcore.errors import PluginFault


def checked_number(value: object, what: str, least: float = -math.inf, most: float = math.inf) -> float:
    if not isinstance(value, Real) or not math.isfinite(value) or not least <= float(value) <= most:
        bounds = "a finite number" if (least, most) == (-math.inf, math.inf) else f"{least:g} to {most:g}"
        raise PluginFault(f"it returned {value!r:.40} as {what}, where {bounds} is promised")
    return float(value)


def checked_features(features: Mapping[str, float]) -> dict[str, float]:
    return {str(name): round(checked_number(value, f"the feature {name}"), 4) for name, value in features.items()}


def checked_scores(
    scores: Iterable[object], count: int, least: float = -math.inf, most: float = math.inf
) -> list[float]:
    checked = [checked_number(score, "a score", least, most) for score in scores]
    if len(checked) != count:
        raise PluginFault(f"it returned {len(checked)} scores, where {count} are promised")
    return checked
