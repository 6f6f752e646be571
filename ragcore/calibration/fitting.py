"""A logistic correction of the scorer's confidence, which moves away from the scorer only as far as labels insist."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, log_expit

from ragcore.calibration.refit import INTERCEPT, UNFITTED

UNCHANGED = {UNFITTED: 1.0}
# Standard deviations of the normal priors. Other features are standardised first.
INTERCEPT_SPREAD, SLOPE_SPREAD = 1.0, 0.3
FEATURE_SPREADS = (0.1, 0.3, 1.0)
CONVINCING = 2.0  # the log Bayes factor from which the other features get any weight
NEWTON_STEPS = 50


def fit_weights(features: Sequence[Mapping[str, float]], right: Sequence[bool]) -> dict[str, float]:
    """Weights for `verdict.refit`."""
    if not features:
        return dict(UNCHANGED)
    names = sorted({name for row in features for name in row} - {UNFITTED, INTERCEPT})
    others = np.array([[row.get(name, 0.0) for name in names] for row in features])
    varied = others.std(axis=0) > 1e-9
    names, others = [name for name, keep in zip(names, varied, strict=True) if keep], others[:, varied]
    means, deviations = others.mean(axis=0), others.std(axis=0)
    unfitted, labels = np.array([row[UNFITTED] for row in features]), np.array(right, dtype=float)
    design = np.column_stack([np.ones(len(labels)), unfitted, (others - means) / deviations])

    plain = [INTERCEPT_SPREAD, SLOPE_SPREAD]
    evidence, shifts = _posterior(design[:, :2], unfitted, labels, plain)
    evidence += CONVINCING
    for spread in FEATURE_SPREADS if names else ():
        richer = _posterior(design, unfitted, labels, plain + [spread] * len(names))
        if richer[0] > evidence:
            evidence, shifts = richer
    weights = {INTERCEPT: shifts[0], UNFITTED: 1 + shifts[1]}
    for name, shift, mean, deviation in zip(names, shifts[2:], means, deviations, strict=False):
        weights[name] = shift / deviation
        weights[INTERCEPT] -= shift * mean / deviation
    return {name: float(f"{weight:.5g}") for name, weight in weights.items()}


def _posterior(
    design: np.ndarray, offset: np.ndarray, labels: np.ndarray, spreads: Sequence[float]
) -> tuple[float, np.ndarray]:
    """The log marginal likelihood (by Laplace's approximation) and the likeliest weights.

    scikit-learn's logistic regression takes neither an offset nor a penalty for each weight.
    """
    precision = 1 / np.square(spreads)

    def log_density(weights: np.ndarray) -> float:
        return log_expit((2 * labels - 1) * (offset + design @ weights)).sum() - precision @ weights**2 / 2

    weights = np.zeros(len(spreads))
    for _ in range(NEWTON_STEPS):
        chance = expit(offset + design @ weights)
        curvature = (design.T * chance * (1 - chance)) @ design + np.diag(precision)
        step = np.linalg.solve(curvature, design.T @ (labels - chance) - precision * weights)
        while log_density(weights + step) < log_density(weights):  # a full step overshoots on a saturated scorer
            step /= 2
        weights = weights + step
        if np.abs(step).max() < 1e-6:
            break
    return log_density(weights) + (np.log(precision).sum() - np.linalg.slogdet(curvature)[1]) / 2, weights
