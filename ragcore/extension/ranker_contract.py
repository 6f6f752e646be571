"""The contract of a ranker, which turns the other components' scores into an order."""

from collections.abc import Sequence
from dataclasses import dataclass

from ragcore.extension.component import Component
from ragcore.values.candidates import Candidate
from ragcore.values.probability import logit
from ragcore.values.query import Query

UNREAD = -20.0  # under the logit of any reranker score


@dataclass(frozen=True)
class RankRequest:
    query: Query
    candidates: Sequence[Candidate]


@dataclass(frozen=True)
class ReadOnRequest:
    query: Query
    read: Sequence[Candidate]  # each with its reranker score
    waiting: Sequence[Candidate]  # in the first order, never empty


@dataclass(frozen=True)
class WeighRequest:
    query: Query
    candidate: Candidate


class Ranker(Component):
    """As it stands, it follows the retrievers and then gives the reranker the last word. Override any method."""

    def first_order(self, request: RankRequest) -> Sequence[float]:
        """Log-odds for each candidate, which decide what the reranker reads. They become `Candidate.prior`."""
        return [logit(candidate.fused) for candidate in request.candidates]

    def read_on(self, request: ReadOnRequest) -> int:
        """How many of those waiting a reranker that stops early reads next; 0 ends the reading."""
        return len(request.waiting)

    def final_order(self, request: RankRequest) -> Sequence[float]:
        """Log-odds for each candidate, read or not. They become `Candidate.relevance`, and their softmax its share."""
        best = max((candidate.prior for candidate in request.candidates), default=0.0)
        return [
            UNREAD + candidate.prior - best if candidate.rerank is None else logit(candidate.rerank)
            for candidate in request.candidates
        ]

    def sentence_weights(self, request: WeighRequest) -> Sequence[float]:
        """For each sentence, the chance from 0 to 1 that it belongs in the answer, if its passage is the right one."""
        if request.candidate.chances:
            return request.candidate.chances
        weights = request.candidate.focus or [1.0] * len(request.candidate.passage.sentences)
        return [weight / (sum(weights) or 1.0) for weight in weights]
