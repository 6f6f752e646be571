"""Merges the retrievers' lists into one list of candidates."""

from collections.abc import Collection, Mapping

import numpy as np

from ragcore.index.corpus import Postings
from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.stages.rank import in_first_order
from ragcore.text.english.intent import intent_match
from ragcore.values.candidates import Candidate
from ragcore.values.passages import Material
from ragcore.values.query import Query

Hits = Mapping[str, Mapping[int, float]]  # retriever -> position -> score, best first

RANK_CONSTANT = 60


def fuse(
    run: Run, hits: Hits, query: Query, course: OpenCourse, limit: int, positions: Collection[int] | None = None
) -> list[Candidate]:
    """The best of the passages in `hits`, or else of those at `positions`, scored by `hits` either way."""
    with run.trace.step("fuse", run.options.ranking.fusion):
        fused, corpus = _fused(hits, run.options.ranking.fusion), course.snapshot.corpus
        positions = sorted(fused if positions is None else positions)
        coverages = _coverages(positions, query.weights, corpus.terms)
        headings = _coverages(positions, course.view.term_weights(query.search_terms), corpus.heading_terms)
        candidates = []
        for position, coverage, heading in zip(positions, coverages, headings, strict=True):
            passage = corpus.passages[position]
            material = course.view.materials[passage.source]
            candidate = Candidate(
                position,
                passage,
                material,
                retrieved={name: found[position] for name, found in hits.items() if position in found},
                similarity=0.0 if query.vector is None else float(corpus.vectors[position] @ query.vector),
                sentence_similarities=corpus.sentence_similarities(position, query.vector),
                coverage=coverage,
                fused=fused.get(position, 0.0),
                intent_match=intent_match(query.intent, passage.kind),
                preference_match=_preference_match(query, material),
                heading_coverage=heading,
                place=int(corpus.places[position]),
            )
            candidates.append(candidate)
        return in_first_order(run, query, candidates)[:limit]


def _preference_match(query: Query, material: Material) -> int:
    metadata = material.metadata
    agreements = [str(metadata[key]) == str(number) for key, number in query.preferences.items() if key in metadata]
    return 0 if not agreements else 1 if all(agreements) else -1


def _coverages(positions: list[int], weights: Mapping[str, float], postings: Postings) -> list[float]:
    coverages = np.zeros(len(positions))
    for term, weight in weights.items():
        holders = postings.positions_of(term)
        coverages += weight * (np.searchsorted(holders, positions, "right") > np.searchsorted(holders, positions))
    return coverages.tolist()


def _fused(hits: Hits, method: str) -> dict[int, float]:
    fused: dict[int, float] = {}
    for found in hits.values():
        parts = _by_rank(found) if method == "rank" else _by_score(found)
        for position, part in zip(found, parts, strict=True):
            fused[position] = fused.get(position, 0.0) + part / len(hits)
    return fused


def _by_rank(found: Mapping[int, float]) -> list[float]:
    return [RANK_CONSTANT / (RANK_CONSTANT + rank) for rank in range(len(found))]


def _by_score(found: Mapping[int, float]) -> list[float]:
    low, high = min(found.values(), default=0.0), max(found.values(), default=0.0)
    return [(score - low) / (high - low) if high > low else 1.0 for score in found.values()]
