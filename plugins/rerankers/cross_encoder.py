"""Reads the question and each passage together."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from pydantic import Field

from plugins.inference import LocalModel, ModelOptions, PairScore, Role, choose_model, load_pair_scorer
from ragcore import Passage, Reranked, Reranker, RerankRequest, sigmoid


class _Content(NamedTuple):
    text: str
    spans: tuple[tuple[int, int], ...]


class CrossEncoderReranker(Reranker):
    name = "cross-encoder"

    class Options(ModelOptions):
        stop_early: bool = Field(True, description="Stop reading once the best passage is not in doubt.")

    @property
    def stops_early(self) -> bool:
        return self.options.stop_early

    def warm_up(self) -> None:
        load_pair_scorer(self._model)

    def models_used(self) -> list[LocalModel]:
        return [self._model]

    def rerank(self, request: RerankRequest) -> list[Reranked]:
        # A course often holds a text twice, as slides and as their PDF. It is read once.
        known = {_content(c.passage): Reranked(c.rerank or 0.0, c.focus, c.chances) for c in request.earlier}
        contents = [_content(found.passage) for found in request.candidates]
        unread = [content for content in dict.fromkeys(contents) if content not in known]
        scores = load_pair_scorer(self._model).score([(request.question, content.text) for content in unread])
        for content, score in zip(unread, scores, strict=True):
            known[content] = _by_sentence(content.spans, score)
        return [known[content] for content in contents]

    @functools.cached_property
    def _model(self) -> LocalModel:
        return choose_model(self.setup, Role.RERANKER, self.options.model)


def _content(passage: Passage) -> _Content:
    return _Content(passage.search_text, tuple(passage.search_spans))


def _by_sentence(spans: Sequence[tuple[int, int]], score: PairScore) -> Reranked:
    chance, tokens = sigmoid(score.logits[-1]), [(score.ends > start) & (score.ends <= end) for start, end in spans]
    if score.evidence is None:
        return Reranked(chance, focus=[float(score.attention[own].sum()) for own in tokens])
    # A sentence beyond the model's length has no tokens.
    return Reranked(chance, chances=[sigmoid(score.evidence[own].mean()) if own.any() else 0.0 for own in tokens])
