"""Evidence confidence by fixed rules, for courses on which nothing should be fitted."""

import statistics

from pydantic import Field

import ragcore
from ragcore import (
    Candidate,
    EvidenceConfidence,
    EvidenceRequest,
    EvidenceScorer,
    coverage,
    numbering_match,
    terms,
)

REJECTED = 0.45  # the most that evidence below a floor can score
WORDS_MATCH = 0.4
SHORT_CONTEXT, FULL_CONTEXT = 40, 200  # characters
AGREEING_OVERLAP = 0.3


class SignalsScorer(EvidenceScorer):
    name = "signals"

    class Options(ragcore.Options):
        least_rerank: float = Field(0.5, ge=0, le=1, description="Reject evidence with a lower reranker score.")
        least_similarity: float = Field(
            0.5, ge=0, le=1, description="Reject evidence with a lower similarity, unless its words match."
        )

    def score(self, request: EvidenceRequest) -> EvidenceConfidence:
        best, signals = request.ranked[0], _signals(request)
        total = signals["top"] + sum(_adjustments(signals))
        unrelated = best.similarity < self.options.least_similarity and signals["coverage"] < WORDS_MATCH
        rejected = unrelated or (best.rerank or 0.0) < self.options.least_rerank
        return EvidenceConfidence(min(max(total, 0.0), REJECTED if rejected else 1.0), signals)


def _combined(candidate: Candidate) -> float:
    return 0.4 * candidate.similarity + 0.6 * (candidate.rerank or 0.0)


def _signals(request: EvidenceRequest) -> dict[str, float]:
    ranked, query, language = request.ranked, request.query, request.course.language
    scores = [_combined(excerpt.candidate) for excerpt in request.context]
    text = " ".join(f"{excerpt.candidate.passage.trail} {excerpt.text}" for excerpt in request.context)
    first, *second = (set(terms(found.passage.text, language)) for found in ranked[:2])
    overlap = len(first & second[0]) / max(1, min(len(first), len(second[0]))) if second else 0.0
    return {
        "top": _combined(ranked[0]),
        "gap": _combined(ranked[0]) - max(map(_combined, ranked[1:]), default=0.0),
        "agree": float(bool(second) and (ranked[0].material == ranked[1].material or overlap >= AGREEING_OVERLAP)),
        "mean": statistics.fmean(scores),
        "spread": statistics.pstdev(scores),
        "coverage": coverage(query.weights, set(terms(text, language))),
        "diversity": len({excerpt.candidate.material.id for excerpt in request.context}) / len(request.context),
        "intent": ranked[0].intent_match,
        "metadata": ranked[0].preference_match,
        "length": len(text),
        "number": numbering_match(query.text, ranked[0].passage.search_text),
    }


def _adjustments(signals: dict[str, float]) -> list[float]:
    gap, length = signals["gap"], signals["length"]
    return [
        0.1 if gap > 0.2 else -0.15 if gap < 0.1 and not signals["agree"] else 0.0,
        0.05 if signals["intent"] > 0 else -0.1 if signals["intent"] < 0 else 0.0,
        0.05 if signals["metadata"] > 0 else -0.1 if signals["metadata"] < 0 else 0.0,
        -0.3 if signals["number"] < 0 and signals["metadata"] <= 0 else 0.0,  # lab 3, where lab 2 is asked for
        0.03 if length >= FULL_CONTEXT else -0.1 if length < SHORT_CONTEXT else 0.0,
        0.0 if signals["top"] >= 0.5 and signals["mean"] >= 0.3 else -0.05,
        0.0 if signals["coverage"] >= WORDS_MATCH else -0.05,
        # Like scores from unlike materials mean that nothing stood out.
        -0.03 if signals["diversity"] == 1 and 0 < signals["spread"] < 0.05 else 0.0,
    ]
