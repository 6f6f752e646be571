"""From labelled replies to a corrected confidence and the lowest threshold that keeps the target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ragcore.calibration.bound import Point, Target, chance_to_pass, last_to_pass, upper_bound
from ragcore.calibration.fitting import fit_weights
from ragcore.calibration.refit import refitted

FIT_SHARE = 0.25
LOWEST = 0.5  # however good the others are, a reply that is more likely wrong than right gets a caveat
SHARE_STEP = 0.03
MODEL_WORTH = 60  # in labels: how far the fitted confidence is trusted beside the errors that were counted
STRAY_ERRORS = 0.04  # even the surest answers are wrong or mislabelled now and then, which the fit cannot express
LIKELY, NEARLY_AS_LIKELY = 0.8, 0.98
MOST_GROWTH = 10  # a target that needs more times the present labels counts as out of reach
USUAL_SHARE = 0.5  # of questions that are answered, assumed until there are labels to tell


class Finding(StrEnum):
    MET = "met"
    TOO_FEW = "too-few-labels"
    OUT_OF_REACH = "out-of-reach"


@dataclass(frozen=True)
class Observation:
    """What the scorer saw in a question, and whether the answer would have been right."""

    features: Mapping[str, float]  # empty if nothing was found
    right: bool | None  # None if the label cannot tell, which the bound counts as wrong


@dataclass(frozen=True)
class Result:
    finding: Finding
    weights: Mapping[str, float]
    curve: Sequence[Point]  # from the strictest threshold down
    chosen: Point | None = None  # for a target that is not met, the point that keeps `reachable`
    reachable: float | None = None  # the lowest error target that these labels do show
    more_labels: int = 0


def is_for_fitting(key: str) -> bool:
    """A question's side follows from its digest alone, so no later run can move it or find a luckier split."""
    return int(key[:8], 16) < FIT_SHARE * 16**8


def labels_missing(labels: int, target: Target) -> int:
    """How many more it takes before a run has a fair chance, even if every answer is right."""
    return max(0, math.ceil(target.fewest_answers / USUAL_SHARE / (1 - FIT_SHARE)) - labels)


def usual_labels(target: Target) -> int:
    """About how many it takes, if the surest answers are wrong half as often as the target allows."""
    answers = target.fewest_answers
    while chance_to_pass(answers, target.error / 2, target) < LIKELY:
        answers += math.ceil(answers / 50)
    return math.ceil(answers / USUAL_SHARE / (1 - FIT_SHARE) / 10) * 10


def choose(fitting: Sequence[Observation], held_out: Sequence[Observation], target: Target) -> Result:
    """`fitting` settles the weights, the thresholds to try and their order. `held_out` only tests them."""
    known = [seen for seen in fitting if seen.features and seen.right is not None]
    weights = fit_weights([seen.features for seen in known], [bool(seen.right) for seen in known])
    fitted, tested = _Scored(fitting, weights), _Scored(held_out, weights)
    curve = [tested.at(threshold) for threshold in fitted.thresholds()]

    expected = [fitted.expected(point.threshold) for point in curve]

    def attempt(target: Target) -> Point | None:
        return last_to_pass(curve[_start(expected, len(held_out), target) :], target)

    if chosen := attempt(target):
        return Result(Finding.MET, weights, curve, chosen)
    more = _more_labels(fitted, curve, len(held_out), target)
    result = Result(Finding.TOO_FEW if more else Finding.OUT_OF_REACH, weights, curve, more_labels=more)
    for percent in range(math.floor(round(target.error * 100, 6)) + 1, 51):
        if chosen := attempt(replace(target, error=percent / 100)):
            return replace(result, chosen=chosen, reachable=percent / 100)
    return result


class _Scored:
    def __init__(self, observations: Sequence[Observation], weights: Mapping[str, float]) -> None:
        self.confidence = np.array([refitted(weights, seen.features) if seen.features else 0 for seen in observations])
        self.wrong = np.array([not seen.right for seen in observations], dtype=bool)

    def at(self, threshold: float) -> Point:
        answered = self.confidence >= threshold
        return Point(threshold, int(answered.sum()), int(self.wrong[answered].sum()))

    def thresholds(self) -> list[float]:
        """Falling, and even steps apart in the share of questions that they answer."""
        if not len(self.confidence):
            return [LOWEST]
        steps = np.quantile(self.confidence, np.arange(1 - SHARE_STEP, 0, -SHARE_STEP))
        return sorted({max(LOWEST, math.floor(step * 1e5) / 1e5) for step in steps} | {LOWEST}, reverse=True)

    def expected(self, threshold: float) -> tuple[float, float]:
        """The share of questions answered from this threshold, and a smoothed estimate of their error rate."""
        answered = self.confidence >= threshold
        if not answered.any():
            return 0.0, 1.0
        modelled = 1 - (1 - STRAY_ERRORS) * self.confidence[answered].mean()
        return answered.mean(), (self.wrong[answered].sum() + MODEL_WORTH * modelled) / (answered.sum() + MODEL_WORTH)


def _start(expected: Sequence[tuple[float, float]], held_out: int, target: Target) -> int:
    """Where testing begins. The strictest thresholds answer too few to pass, and one failure ends the sequence."""
    chances = [chance_to_pass(round(share * held_out), error, target) for share, error in expected]
    return max(place for place, chance in enumerate(chances) if chance >= NEARLY_AS_LIKELY * max(chances))


def _more_labels(fitted: _Scored, curve: Sequence[Point], held_out: int, target: Target) -> int:
    """How many more would show the target if they went like these, but for one more wrong. 0 if far too many."""
    labels = len(fitted.confidence) + held_out
    pooled = [(point, fitted.at(point.threshold)) for point in curve]
    counts = [(one.wrong + other.wrong, one.answered + other.answered) for one, other in pooled]
    # A handful of right answers at the very top says little about the next hundred.
    counts = [(wrong, answered) for wrong, answered in counts if answered >= min(target.fewest_answers, labels / 3)]
    for growth in np.arange(1.2, MOST_GROWTH, 0.1):
        scale = growth * (1 - FIT_SHARE)
        if any(upper_bound(wrong * scale + 1, n * scale, target.confidence) <= target.error for wrong, n in counts):
            return math.ceil((growth - 1) * labels / 10) * 10
    return 0
