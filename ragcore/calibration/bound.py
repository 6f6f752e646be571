"""The exact binomial bound, and a way to choose among thresholds that keeps it valid."""

import bisect
import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import scipy  # loads `special` at its first use, so that asking a question does not wait for it


@dataclass(frozen=True)
class Target:
    """At most this share of answered replies is wrong, with this confidence."""

    error: float = 0.1
    confidence: float = 0.9

    @property
    def fewest_answers(self) -> int:
        """It takes so many answers, all right, to show the target."""
        return math.ceil(math.log(1 - self.confidence) / math.log(1 - self.error))


@dataclass(frozen=True)
class Point:
    """What a threshold does to the held-out questions."""

    threshold: float
    answered: int
    wrong: int


def upper_bound(wrong: float, answered: float, confidence: float) -> float:
    """Clopper and Pearson's one-sided limit of the error rate."""
    return 1.0 if wrong >= answered else float(scipy.special.betaincinv(wrong + 1, answered - wrong, confidence))


def passes(point: Point, target: Target) -> bool:
    return upper_bound(point.wrong, point.answered, target.confidence) <= target.error


def last_to_pass(sequence: Sequence[Point], target: Target) -> Point | None:
    """Fixed-sequence testing. The order must have been settled without the held-out questions.

    To end on a threshold that misses the target, the first such threshold in the order has to pass its own test.
    So the many tests together err no more often than one.
    """
    passed = None
    for point in sequence:
        if not passes(point, target):
            break
        passed = point
    return passed


def chance_to_pass(answered: int, error: float, target: Target) -> float:
    """Of a test on so many answers, if that is their true error rate."""
    allowed = _most_wrong(answered, target)
    return float(scipy.special.bdtr(allowed, answered, error)) if allowed >= 0 else 0.0


@functools.lru_cache(maxsize=20_000)
def _most_wrong(answered: int, target: Target) -> int:
    """That still pass; -1 if not even none would."""
    return (
        bisect.bisect(range(answered + 1), False, key=lambda wrong: not passes(Point(0, answered, wrong), target)) - 1
    )
