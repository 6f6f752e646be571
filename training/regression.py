"""The two kinds of linear model that are fitted."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from plugins.fitted import Features

PENALTY = 1.0  # on the squares of the weights of standardised features
EXPECTED_WITHIN = 0.5  # the standard deviation of a weight around what is expected of it


def fit_softmax(groups: Sequence[tuple[Sequence[Features], Sequence[bool]]]) -> dict[str, float]:
    """Weights under which a softmax over each group's rows picks one of those that are marked."""
    groups = [(rows, marks) for rows, marks in groups if any(marks)]
    names, longest = list(groups[0][0][0]), max(len(rows) for rows, _ in groups)
    values = np.zeros((len(groups), longest, len(names)))
    present, marked = np.full((2, len(groups), longest), -1e4)
    for number, (rows, marks) in enumerate(groups):
        values[number, : len(rows)] = [[row[name] for name in names] for row in rows]
        present[number, : len(rows)], marked[number, np.flatnonzero(marks)] = 0, 0
    spreads = values[present == 0].std(axis=0) + 1e-9

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = log_softmax(values @ (weights / spreads) + present, axis=1)
        surplus = np.exp(chances) - softmax(chances + marked, axis=1)
        slope = np.einsum("gr,grf->f", surplus, values) / spreads
        return PENALTY * weights @ weights / 2 - logsumexp(chances + marked, axis=1).sum(), slope + PENALTY * weights

    return _named(names, minimize(loss, np.zeros(len(names)), jac=True).x / spreads)


def fit_logistic(
    rows: Sequence[Features], right: Sequence[bool], rising: Sequence[str] = (), expected: Features | None = None
) -> dict[str, float]:
    """scikit-learn can do neither: keep the weights in `rising` from being negative, or start some from `expected`.

    The latter is for features that are so rare that a handful of rows would decide their weights.
    """
    names, signs, expected = list(rows[0]), 2 * np.array(right) - 1, expected or {}
    values = np.array([[row[name] for name in names] for row in rows], dtype=float)
    start = np.array([expected.get(name, 0.0) for name in names])
    means, spreads = values.mean(axis=0), np.where(start, 1 / EXPECTED_WITHIN, values.std(axis=0) + 1e-9)
    design, offset = np.column_stack([(values - means) / spreads, np.ones(len(rows))]), values @ start

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (offset + design @ weights)
        slope = PENALTY * weights - design.T @ (signs * expit(-margins))
        return PENALTY * weights @ weights / 2 - log_expit(margins).sum(), slope

    bounds = [(0 if name in rising else None, None) for name in [*names, "intercept"]]
    *weights, intercept = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes = weights / spreads
    return _named([*names, "intercept"], np.append(start + slopes, intercept - slopes @ means))


def _named(names: Sequence[str], weights: np.ndarray) -> dict[str, float]:
    return dict(zip(names, weights.round(3).tolist(), strict=True))
