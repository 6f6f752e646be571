"""Combines a candidate's scores into an order: a first one before reranking, and the final one.

The weights are those of a softmax fitted to pick the passage with the evidence; docs/quality.md has the method.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from ragcore.text.english.intent import Intent
from ragcore.text.english.numbering import numbering_match
from ragcore.values.candidates import Candidate
from ragcore.values.query import Query

PRIOR_WEIGHT = 0.45
RERANK_WEIGHT = 0.37
NEIGHBOUR_WEIGHT = 0.25
UNREAD_SLOPE, UNREAD_GAP = 0.7, 4.0  # from the best logit to the usual one of a passage that was no contender


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores, default=0.0)
    powers = [math.exp(score - top) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]


def prior(query: Query, candidate: Candidate, heading: float, place: int) -> float:
    """`heading` is the share of the search terms that its headings hold, and `place` its number in its material."""
    return (
        2.5 * candidate.fused
        + 10.5 * candidate.similarity
        + 16 * (candidate.closest - candidate.similarity)  # one sentence that stands out says more than the whole
        + 4.8 * candidate.coverage
        + 4.4 * heading
        + 0.3 * math.log(len(candidate.passage.text))
        - 0.2 * math.log1p(place)
        # The question sets hold too few such questions to fit these three.
        + (2.0 if query.intent is Intent.EXAMPLE else 0.3) * candidate.intent_match
        + 2.0 * candidate.preference_match
        + 2.0 * (any(map(str.isdigit, query.terms)) and numbering_match(query.text, candidate.passage.search_text))
    )


def relevance(candidate: Candidate, rerank: float) -> float:
    return PRIOR_WEIGHT * candidate.prior + RERANK_WEIGHT * logit(rerank)


def in_final_order(candidates: Sequence[Candidate]) -> list[Candidate]:
    """A candidate that the reranker did not read gets the score that such a one usually has, or the worst given."""
    read = [candidate.rerank for candidate in candidates if candidate.rerank is not None] or [0.5]
    unread = min(*read, sigmoid(UNREAD_SLOPE * logit(max(read)) - UNREAD_GAP))
    best_prior = max((candidate.prior for candidate in candidates), default=0.0)
    relevances = [
        relevance(candidate, unread if candidate.rerank is None else candidate.rerank)
        + NEIGHBOUR_WEIGHT * _support(candidate, candidates, best_prior)
        for candidate in candidates
    ]
    scored = sorted(zip(candidates, relevances, softmax(relevances), strict=True), key=lambda row: -row[1])
    return [replace(candidate, relevance=score, share=share) for candidate, score, share in scored]


def _support(candidate: Candidate, candidates: Sequence[Candidate], best_prior: float) -> float:
    """Where the passages around one were found too, its subject is treated there, and not just mentioned."""
    near = (c for c in candidates if c.material is candidate.material and 0 < abs(c.position - candidate.position) <= 2)
    return math.log(0.2 + sum(math.exp((other.prior - best_prior) / 3) for other in near))
