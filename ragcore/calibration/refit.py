"""A course's own correction of evidence confidence. Calibration fits it, over whichever scorer is in use."""

from collections.abc import Mapping

from ragcore.values.probability import sigmoid

INTERCEPT = "intercept"
UNFITTED = "unfitted"  # the feature that holds the logit of the scorer's own probability


def refitted(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sigmoid(weights.get(INTERCEPT, 0.0) + sum(weights.get(name, 0.0) * x for name, x in features.items()))
