"""Reads the question and each passage together."""

from pydantic import Field

from plugins.models import ModelOptions, PairScore, PairScorer, Role, choose_model, load_pair_scorer
from ragcore import Passage, Reranked, Reranker, RerankRequest, sigmoid


class CrossEncoderReranker(Reranker):
    name = "cross-encoder"

    class Options(ModelOptions):
        stop_early: bool = Field(True, description="Stop reading once the best passage is not in doubt.")

    @property
    def stops_early(self) -> bool:
        return self.options.stop_early

    def warm_up(self) -> None:
        self._model()

    def rerank(self, request: RerankRequest) -> list[Reranked]:
        passages = [candidate.passage for candidate in request.candidates]
        scores = self._model().score([(request.question, passage.search_text) for passage in passages])
        return [
            Reranked(sigmoid(score.logits[-1]), _attention_by_sentence(passage, score))
            for passage, score in zip(passages, scores, strict=True)
        ]

    def _model(self) -> PairScorer:
        return load_pair_scorer(choose_model(self.setup, Role.RERANKER, self.options.model), self.setup.device)


def _attention_by_sentence(passage: Passage, score: PairScore) -> list[float]:
    spans = passage.search_spans
    return [float(score.attention[(score.ends > start) & (score.ends <= end)].sum()) for start, end in spans]
