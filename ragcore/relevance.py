"""Combines a candidate's scores into the final order."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ragcore.candidates import Candidate
from ragcore.intent import intent_match
from ragcore.query import Query

# Each adds to the log-odds that a passage is the one that answers.
WEIGHTS = {"rerank": 0.5, "similarity": 3.0, "fused": 1.5, "coverage": 0.5, "intent": 0.5, "preference": 1.5}


def logit(probability: float) -> float:
    clipped = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(clipped / (1 - clipped))


def sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def softmax(scores: Sequence[float]) -> list[float]:
    top = max(scores, default=0.0)
    powers = [math.exp(score - top) for score in scores]
    return [power / sum(powers) for power in powers]


def preference_match(query: Query, candidate: Candidate) -> int:
    """1 if the question names this material's week or chapter, -1 if it names another, else 0."""
    metadata = candidate.material.metadata
    agreements = [str(metadata[key]) == str(number) for key, number in query.preferences.items() if key in metadata]
    return 0 if not agreements else 1 if all(agreements) else -1


def first_signals(query: Query, candidate: Candidate) -> dict[str, float]:
    return {
        "fused": candidate.fused,
        "closest": candidate.closest,
        "similarity": candidate.similarity,
        "coverage": candidate.coverage,
        "heading": candidate.heading,
        "length": math.log(len(candidate.passage.text)),
        "place": math.log1p(candidate.place),
    }


FIRST = {"fused": 2.5, "closest": 16, "similarity": -5.5, "coverage": 4.8, "heading": 4.4, "length": 0.3, "place": -0.2}


def in_first_order(query: Query, candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    priors = [sum(FIRST[name] * value for name, value in first_signals(query, c).items()) for c in candidates]
    best = sorted(zip(priors, candidates, strict=True), key=lambda pair: -pair[0])[:limit]
    return [replace(candidate, prior=prior) for prior, candidate in best]


def in_final_order(query: Query, candidates: Sequence[Candidate]) -> list[Candidate]:
    read = [logit(candidate.rerank) for candidate in candidates if candidate.rerank is not None]
    relevances = [_relevance(query, candidate, unread=min(read, default=0.0)) for candidate in candidates]
    scored = zip(candidates, relevances, softmax(relevances), strict=True)
    ranked = [replace(candidate, relevance=relevance, share=share) for candidate, relevance, share in scored]
    return sorted(ranked, key=lambda candidate: -candidate.share)


def _relevance(query: Query, candidate: Candidate, unread: float) -> float:
    signals = {
        "rerank": unread if candidate.rerank is None else logit(candidate.rerank),
        "similarity": candidate.similarity,
        "fused": candidate.fused,
        "coverage": candidate.coverage,
        "intent": intent_match(query.intent, candidate.passage.kind),
        "preference": preference_match(query, candidate),
    }
    return sum(WEIGHTS[name] * value for name, value in signals.items())
