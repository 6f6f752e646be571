"""Orders passages and sentences by weighted sums of their scores."""

import math
import re
from collections.abc import Sequence

from pydantic import Field

import ragcore
from ragcore import (
    Candidate,
    Intent,
    Query,
    Ranker,
    RankRequest,
    ReadOnRequest,
    SentenceForm,
    WeighRequest,
    coverage,
    logit,
    numbering_match,
    sigmoid,
    softmax,
    terms,
)

PRIOR_WEIGHT = 0.45
RERANK_WEIGHT = 0.37
NEIGHBOUR_WEIGHT = 0.25
UNREAD_SLOPE, UNREAD_GAP = 0.7, 4.0  # from the best logit to the usual one of a passage that was no contender
AT_ONCE = 2
DOUBT = 0.35  # a candidate is read only if its odds against the leader could be this good
EXPLAINING = 0.5
_ASKS_TO_EXPLAIN = re.compile(r"\bhow (do|does|is|are|can|will|would|should|to)\b|\b(explain|describe|steps)\b", re.I)


class LinearRanker(Ranker):
    """Weighs the retrievers' and the reranker's scores together."""

    name = "linear"

    class Options(ragcore.Options):
        reranker_decides: bool = Field(False, description="Order what the reranker has read by its score alone.")

    def first_order(self, request: RankRequest) -> list[float]:
        return [_prior(request.query, candidate) for candidate in request.candidates]

    def read_on(self, request: ReadOnRequest) -> int:
        """The next few that would stand a chance if the reranker liked them as much as the best that it has read."""
        if self.options.reranker_decides:
            return super().read_on(request)
        best_score = max((found.rerank or 0.0 for found in request.read), default=0.5)
        rivals = [_relevance(found, best_score) for found in request.waiting[:AT_ONCE]]
        leader = max([_relevance(found, found.rerank or 0.0) for found in request.read] or rivals)
        return max((place for place, rival in enumerate(rivals, 1) if rival - leader >= math.log(DOUBT)), default=0)

    def final_order(self, request: RankRequest) -> Sequence[float]:
        if self.options.reranker_decides:
            return super().final_order(request)
        candidates = request.candidates
        read = [candidate.rerank for candidate in candidates if candidate.rerank is not None] or [0.5]
        unread = min(*read, sigmoid(UNREAD_SLOPE * logit(max(read)) - UNREAD_GAP))
        best_prior = max((candidate.prior for candidate in candidates), default=0.0)
        return [
            _relevance(candidate, unread if candidate.rerank is None else candidate.rerank)
            + NEIGHBOUR_WEIGHT * _support(candidate, candidates, best_prior)
            for candidate in candidates
        ]

    def sentence_weights(self, request: WeighRequest) -> list[float]:
        query, candidate = request.query, request.candidate
        passage, scores, covered_before = candidate.passage, [], 0.0
        total_focus = sum(candidate.focus)
        for index, text in enumerate(passage.search_sentences):
            covered = coverage(query.weights, set(terms(text, self.setup.language)))
            similarity = candidate.sentence_similarities[index] if candidate.sentence_similarities else 0.0
            if total_focus:
                focus = math.log(candidate.focus[index] / total_focus + 0.003)
                score = (
                    2.2 * focus - 0.7 * math.log(len(text)) + 0.4 * math.log1p(index) + 3 * similarity + 2.3 * covered
                )
            else:
                score = 0.5 * math.log(len(text)) + 8 * similarity + 4.3 * covered
            if passage.sentences[index].form is SentenceForm.TABLE_ROW:
                score += 4 * (covered - candidate.coverage)
            else:
                score += covered_before
            scores.append(score + 3 * numbering_match(query.text, text) - 3.5 * passage.leads_in(index))
            covered_before = covered
        sharpness = EXPLAINING if _ASKS_TO_EXPLAIN.search(query.text) else 1
        return softmax([sharpness * score for score in scores])


def _prior(query: Query, candidate: Candidate) -> float:
    return (
        2.5 * candidate.fused
        + 10.5 * candidate.similarity
        + 16 * (candidate.closest - candidate.similarity)
        + 4.8 * candidate.coverage
        + 4.4 * candidate.heading_coverage
        + 0.3 * math.log(len(candidate.passage.text))
        - 0.2 * math.log1p(candidate.place)
        + (2.0 if query.intent is Intent.EXAMPLE else 0.3) * candidate.intent_match
        + 2.0 * candidate.preference_match
        + 2.0 * (any(map(str.isdigit, query.terms)) and numbering_match(query.text, candidate.passage.search_text))
    )


def _relevance(candidate: Candidate, rerank: float) -> float:
    return PRIOR_WEIGHT * candidate.prior + RERANK_WEIGHT * logit(rerank)


def _support(candidate: Candidate, candidates: Sequence[Candidate], best_prior: float) -> float:
    near = (c for c in candidates if c.material is candidate.material and 0 < abs(c.position - candidate.position) <= 2)
    return math.log(0.2 + sum(math.exp((other.prior - best_prior) / 3) for other in near))
