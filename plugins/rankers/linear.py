"""Orders passages and sentences by weighted sums of their features. `python -m training` fits the weights."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

import ragcore
from plugins.fitted import COURSE_MODEL, GENERAL, fitted_weights, weighted
from plugins.rankers.features import final_features, requests_met, search_features, sentence_features
from ragcore import Candidate, Intent, Ranker, RankRequest, ReadOnRequest, SentenceForm, WeighRequest, logit, sigmoid

REQUESTED = 2.0  # the log-odds of being what was asked for by name; question sets hold too few cases to fit it
AT_ONCE = 2
UNREAD = "unread"


class LinearRanker(Ranker):
    """Weighs the retrievers' and the reranker's scores together."""

    name = "linear"

    class Options(ragcore.Options):
        reranker_decides: bool = Field(False, description="Order what the reranker has read by its score alone.")

    @functools.cached_property
    def _weights(self) -> Mapping[str, Any]:
        return fitted_weights(self.setup)

    def first_order(self, request: RankRequest) -> list[float]:
        weights = self._weights["first order"][COURSE_MODEL if self.setup.language == "en" else GENERAL]
        return [
            weighted(weights, search_features(request.query, found)) + REQUESTED * requests_met(request.query, found)
            for found in request.candidates
        ]

    def read_on(self, request: ReadOnRequest) -> int:
        """The next few, while the best so far leads them by less than a good reading could make up."""
        if self.options.reranker_decides:
            return super().read_on(request)
        if not request.read:
            return AT_ONCE
        weights = self._weights["final order"][kind_of_reranker(request.read)]
        return AT_ONCE if lead(weights, request.read, request.waiting[:AT_ONCE]) < weights["safe lead"] else 0

    def final_order(self, request: RankRequest) -> Sequence[float]:
        if self.options.reranker_decides:
            return super().final_order(request)
        candidates = request.candidates
        weights = self._weights["final order"][kind_of_reranker(candidates)]
        unread = min([weights[UNREAD], *(logit(found.rerank) for found in candidates if found.rerank is not None)])
        return [
            weighted(weights, final_features(c, unread if c.rerank is None else logit(c.rerank), candidates))
            + (1 - weights["prior"]) * REQUESTED * requests_met(request.query, c)  # the prior brings the rest
            for c in candidates
        ]

    def sentence_weights(self, request: WeighRequest) -> list[float]:
        candidate = request.candidate
        weights = self._weights["sentences"][kind_of_reading(candidate)]
        rows = sentence_features(request.query, candidate, self.setup.language)
        wants_example = request.query.intent is Intent.EXAMPLE
        requested = (row["number"] + wants_example * row["code"] for row in rows)
        odds = (weighted(weights, row) + REQUESTED * met for row, met in zip(rows, requested, strict=True))
        # Column names echo a question's words, but are no answer: they come along with a row.
        is_header = (sentence.form is SentenceForm.COLUMNS for sentence in candidate.passage.sentences)
        return [0.0 if header else sigmoid(own) for own, header in zip(odds, is_header, strict=True)]


def lead(weights: Mapping[str, float], read: Sequence[Candidate], waiting: Sequence[Candidate]) -> float:
    """Of the best that was read, over the best of those waiting if the reranker gave it even odds."""
    best = max(weights["prior"] * found.prior + weights["rerank"] * logit(found.rerank or 0.0) for found in read)
    return best - weights["prior"] * max(found.prior for found in waiting)


def kind_of_reranker(candidates: Sequence[Candidate]) -> str:
    """Only a course model gives sentences their chances, and its scores are on another scale than the others'."""
    return COURSE_MODEL if any(candidate.chances for candidate in candidates) else GENERAL


def kind_of_reading(candidate: Candidate) -> str:
    return COURSE_MODEL if candidate.chances else GENERAL if any(candidate.focus) else UNREAD
