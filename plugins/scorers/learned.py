"""Evidence confidence from a small logistic model over the ranking's signals and a reader's opinion."""

import functools
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field

from plugins.inference import LocalModel, ModelOptions, Role, choose_model, load_span_reader
from plugins.scorers.features import features, lacks_what_is_asked, window
from ragcore import EvidenceConfidence, EvidenceRequest, EvidenceScorer, estimate_tokens, sigmoid

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MARGIN_SCALE = 6
WIDEST_MARGIN = 2.0  # after scaling
USUAL_MARGIN = 1.5  # the reader is called if a margin this far either way would change the verdict
LACKING = 0.6  # set by rule: the question sets have too few such cases to fit it
FITTED_TO = {
    "English": {"embedder": "22a86b6eeff70a39", "reranker": "57d428ec92081adf", "reader": "b3ea3425d9b78892"},
    "English without a reader": {"embedder": "22a86b6eeff70a39", "reranker": "57d428ec92081adf"},
    "other languages": {"embedder": "d6465e19dfb24803-7f4699eb", "reranker": "ea39f35ea2490b86"},
}

Weights = Mapping[str, float]  # a term is "intercept", a feature, or two joined by "*"


@functools.cache
def shipped_weights() -> Mapping[str, Weights]:
    return json.loads(WEIGHTS_FILE.read_text())


def term_value(term: str, signals: Mapping[str, float]) -> float:
    return 1.0 if term == "intercept" else math.prod(signals[name] for name in term.split("*"))


def probability(weights: Weights, signals: Mapping[str, float]) -> float:
    return sigmoid(sum(weight * term_value(term, signals) for term, weight in weights.items()))


class LearnedScorer(EvidenceScorer):
    name = "learned"

    class Options(ModelOptions):
        reader: Literal["when-in-doubt", "always", "never"] = Field(
            "when-in-doubt", description="When a second model checks that the text answers the question. English only."
        )

    @property
    def _variant(self) -> str:
        if self.setup.language != "en":
            return "other languages"
        return "English without a reader" if self.options.reader == "never" else "English"

    def warm_up(self) -> None:
        if self._variant == "English":
            load_span_reader(self._reader)

    def models_used(self) -> list[LocalModel]:
        return [self._reader] if self._variant == "English" else []

    def fitted_to(self) -> Mapping[str, str]:
        return FITTED_TO[self._variant]

    def score(self, request: EvidenceRequest) -> EvidenceConfidence:
        weights, signals, tokens = shipped_weights()[self._variant], features(request) | {"reader": 0.0}, 0
        if self._variant == "English" and signals["readable"] and self._in_doubt(weights, signals, request):
            text = window(request.context[0])
            margin = load_span_reader(self._reader).read(request.query.text, text).margin / MARGIN_SCALE
            signals["reader"] = min(max(margin, -WIDEST_MARGIN), WIDEST_MARGIN)
            tokens = estimate_tokens(request.query.text + text)
        doubt = LACKING if self.setup.language == "en" and lacks_what_is_asked(request) else 1
        return EvidenceConfidence(doubt * probability(weights, signals), signals, tokens)

    def _in_doubt(self, weights: Weights, signals: Mapping[str, float], request: EvidenceRequest) -> bool:
        if self.options.reader == "always" or not request.thresholds:
            return True
        low, high = sorted(probability(weights, {**signals, "reader": sign * USUAL_MARGIN}) for sign in (-1, 1))
        return any(low < threshold <= high for threshold in request.thresholds)

    @functools.cached_property
    def _reader(self) -> LocalModel:
        return choose_model(self.setup, Role.READER, self.options.model)
