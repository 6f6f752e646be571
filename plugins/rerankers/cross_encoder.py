"""Reads the question and each passage together."""

import math

from plugins.models import ModelOptions, PairScorer, Role, choose_model, load_pair_scorer
from ragcore import Reranked, Reranker, RerankRequest


class CrossEncoderReranker(Reranker):
    name = "cross-encoder"
    Options = ModelOptions

    def warm_up(self) -> None:
        self._model()

    def rerank(self, request: RerankRequest) -> list[Reranked]:
        logits = self._model().logits([(request.question, found.passage.search_text) for found in request.candidates])
        return [Reranked(1 / (1 + math.exp(-row[-1]))) for row in logits]

    def _model(self) -> PairScorer:
        return load_pair_scorer(choose_model(self.setup, Role.RERANKER, self.options.model), self.setup.device)
