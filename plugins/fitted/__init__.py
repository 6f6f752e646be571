"""What `python -m training` writes: the course models' differences, and the weights that are fitted around them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plugins.inference import LocalModel, Role, choose_model
from ragcore import Setup

WEIGHTS_FILE = "weights.json"
MESSAGES_FILE = "messages.json"
# A set of weights is for the course models, for other models, or for those of other languages.
COURSE_MODEL, GENERAL, MULTILINGUAL = "course model", "general", "multilingual"

Features = Mapping[str, float]


def fitted_weights(setup: Setup) -> Mapping[str, Any]:
    """Our own, and over them any beside the site's English reranker, if an operator has trained one."""
    difference = choose_model(setup, Role.RERANKER, "english").difference
    return _laid_over_ours(difference, WEIGHTS_FILE)


def message_weights(embedder: LocalModel) -> dict[str, dict[str, list[float]]]:
    """The message classifiers, by their embedders' fingerprints: our own, and any beside an operator's embedder."""
    return _laid_over_ours(embedder.difference, MESSAGES_FILE)


def _laid_over_ours(difference: Path | None, name: str) -> dict[str, Any]:
    files = dict.fromkeys(path.with_name(name) for path in (Path(__file__), difference) if path)
    return {key: own for file in files if file.exists() for key, own in json.loads(file.read_bytes()).items()}


def weighted(weights: Features, features: Features) -> float:
    return weights.get("intercept", 0.0) + sum(weights.get(name, 0.0) * value for name, value in features.items())
