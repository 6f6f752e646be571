"""Intervals for a live test. Students are what is drawn at random, so one student's questions count as a cluster."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # loads `special` at its first use, so that asking a question does not wait for it

from ragcore.calibration.bound import upper_bound

CONFIDENCE = 0.95
_ONE_SIDED = (1 + CONFIDENCE) / 2

Clusters = Sequence[tuple[float, int]]  # for each student: a sum, and the number of questions that it is over


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def mean(clusters: Clusters) -> Estimate | None:
    """Of something that is never negative. None for fewer than two students."""
    if not (ratio := _ratio(clusters)):
        return None
    value, variance, students, _ = ratio
    margin = float(scipy.special.stdtrit(students - 1, _ONE_SIDED)) * math.sqrt(variance)
    return Estimate(value, max(0.0, value - margin), value + margin)


def share(clusters: Clusters) -> Estimate | None:
    """Clopper and Pearson's interval, on the number of independent questions that the clusters are worth."""
    if not (ratio := _ratio(clusters)):
        return None
    value, variance, students, questions = ratio
    worth = min(questions, value * (1 - value) / variance) if variance > 1e-12 else students
    low = 1 - upper_bound((1 - value) * worth, worth, _ONE_SIDED)
    return Estimate(value, low, upper_bound(value * worth, worth, _ONE_SIDED))


def difference(first: Estimate | None, second: Estimate | None) -> Estimate | None:
    """The second less the first, with Newcombe's interval from their own."""
    if not (first and second):
        return None
    value = second.value - first.value
    below = math.hypot(second.value - second.low, first.high - first.value)
    above = math.hypot(second.high - second.value, first.value - first.low)
    return Estimate(value, value - below, value + above)


def _ratio(clusters: Clusters) -> tuple[float, float, int, float] | None:
    used = np.array([cluster for cluster in clusters if cluster[1]], dtype=float)
    if len(used) < 2:
        return None
    sums, counts = used.T
    value = sums.sum() / counts.sum()
    variance = np.square(sums - value * counts).sum() / counts.sum() ** 2 * len(used) / (len(used) - 1)
    return float(value), float(variance), len(used), float(counts.sum())
