"""Made-up courses whose true error rates are known, so that the bound can be checked against them."""

import numpy as np
from scipy.special import expit

from ragcore.calibration.refit import INTERCEPT, UNFITTED
from ragcore.calibration.thresholds import FIT_SHARE, Finding, Observation, choose

NAMES = (UNFITTED, "useful", "noise")
# The true chance of a right answer, from the scorer's logit and a feature that the scorer ignores.
COURSES = {
    "the scorer is right": lambda logit, useful: expit(logit),
    "the scorer is overconfident": lambda logit, useful: expit(0.7 * logit - 0.3),
    "the scorer misses a signal": lambda logit, useful: expit(0.6 * logit + 2 * useful),
    "its surest answers are often wrong": lambda logit, useful: np.where(logit > 4.5, 0.75, expit(1.5 * logit)),
    "every threshold just misses": lambda logit, useful: np.full(len(logit), 0.899),
}


def draw(rng, count):
    return rng.normal([1, 0, 0], [2.2, 1, 1], size=(count, len(NAMES)))


def observations(rng, course, count):
    rows = draw(rng, count)
    right = rng.random(count) < COURSES[course](rows[:, 0], rows[:, 1])
    return [
        Observation(dict(zip(NAMES, row, strict=True)), bool(ok)) for row, ok in zip(rows.tolist(), right, strict=True)
    ]


def calibrated(rng, course, labels, target):
    seen, fitting = observations(rng, course, labels), rng.binomial(labels, FIT_SHARE)
    return choose(seen[:fitting], seen[fitting:], target)


def simulate(course, labels, target, runs, seed=0):
    """The share of runs that set a threshold, the share whose threshold breaks the target, and the mean answered."""
    rng = np.random.default_rng(seed)
    population = draw(rng, 50_000)
    wrong = 1 - COURSES[course](population[:, 0], population[:, 1])
    broken, shares = 0, []
    for _ in range(runs):
        result = calibrated(rng, course, labels, target)
        if result.finding is Finding.MET:
            logits = result.weights[INTERCEPT] + population @ [result.weights.get(name, 0) for name in NAMES]
            answered = expit(logits) >= result.chosen.threshold
            broken += wrong[answered].mean() > target.error
            shares.append(answered.mean())
    return len(shares) / runs, broken / runs, float(np.mean(shares or [0]))
