"""Fits the weights of the `linear` ranker and the `learned` scorer, on courses that the models were not trained on."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from plugins.fitted import COURSE_MODEL, GENERAL, MULTILINGUAL, Features, weighted
from plugins.rankers.features import final_features, search_features, sentence_features
from plugins.rankers.linear import AT_ONCE, UNREAD, lead
from ragcore import Candidate, Query, RerankRequest, logit
from ragcore.calibration.refit import UNFITTED
from ragcore.extension.component import Kind
from ragcore.values.answer import Reference
from training.examples import evidence_sentences
from training.question_sets import Labelled
from training.regression import fit_logistic, fit_softmax
from training.search import IndexedCourse

SEARCHED, READ = 40, 12  # candidates a question
LOSS_ALLOWED = 0.003  # the share of right first passages that stopping early may cost
RARE_SIGNALS = {"another number": -2.0, "no time": -2.0}  # log-odds to start from

Asked = Sequence[tuple[Labelled, IndexedCourse]]


@dataclass(frozen=True)
class _Found:
    question: Labelled
    query: Query
    candidates: Sequence[Candidate]

    @property
    def marks(self) -> list[bool]:
        return [self.question.case.is_evidence(Reference.scored(candidate)) for candidate in self.candidates]


def fit_weights(asked: Mapping[str, Asked], weights: dict[str, Any], path: Path, say: Callable[[str], None]) -> None:
    """`asked` has the questions for each kind of model. Each step runs on what the steps before wrote to `path`."""

    def save(part: str, fitted: Mapping[str, Any]) -> None:
        say(f"Fitted: {part}.")
        weights[part] = weights.get(part, {}) | dict(fitted)
        path.write_text(json.dumps(weights, indent=1) + "\n")

    pools = {COURSE_MODEL: asked[COURSE_MODEL], GENERAL: [*asked[GENERAL], *asked[MULTILINGUAL]]}
    pools = {kind: [row for row in rows if row[0].case.answerable] for kind, rows in pools.items()}
    save("first order", {kind: _first_order(rows) for kind, rows in pools.items()})
    read = {kind: list(map(_read, _configured(rows))) for kind, rows in pools.items()}
    save("final order", {kind: _final_order(found) for kind, found in read.items()})
    unread = [replace(f, candidates=[replace(c, focus=()) for c in f.candidates]) for f in read[GENERAL]]
    save("sentences", {kind: _sentences(found) for kind, found in (read | {UNREAD: unread}).items()})
    save("fitted to", {kind: dict(rows[0][1].components.fingerprints()) for kind, rows in asked.items() if rows})
    judged = {kind: _judged(rows) for kind, rows in asked.items() if rows}
    judged[GENERAL] += judged.get(MULTILINGUAL, [])  # it stands for any reranker, so it learns from both
    save("confidence", {kind: _confidence(rows) for kind, rows in judged.items()})


def _configured(asked: Asked, *settings: str) -> Iterator[tuple[Labelled, IndexedCourse]]:
    courses = {course: course.configured(*settings) for course in {course for _, course in asked}}
    return ((question, courses[course]) for question, course in asked)


def _first_order(asked: Asked) -> dict[str, float]:
    found = (_Found(question, *course.found(question.case.question, SEARCHED)) for question, course in asked)
    return fit_softmax([([search_features(f.query, c) for c in f.candidates], f.marks) for f in found])


def _read(asked: tuple[Labelled, IndexedCourse]) -> _Found:
    question, course = asked
    query, candidates = course.found(question.case.question, READ)
    results = course.components.get(Kind.RERANKER).rerank(RerankRequest(query.glossed, candidates))
    read = zip(candidates, results, strict=True)
    return _Found(question, query, [replace(c, rerank=r.score, focus=r.focus, chances=r.chances) for c, r in read])


def _log_odds(candidate: Candidate) -> float:
    return logit(candidate.rerank or 0.0)


def _final_order(found: Sequence[_Found]) -> dict[str, float]:
    """With the least lead at which reading may stop, and the usual score of what then stays unread."""
    groups = [([final_features(c, _log_odds(c), f.candidates) for c in f.candidates], f.marks) for f in found]
    weights = fit_softmax(groups)

    def depth(candidates: Sequence[Candidate], safe: float) -> int:
        stops = range(AT_ONCE, len(candidates), AT_ONCE)
        return next((n for n in stops if lead(weights, candidates[:n], candidates[n:]) >= safe), len(candidates))

    def right_first(safe: float) -> int:
        return sum(
            marks[np.argmax([weighted(weights, row) for row in rows[: depth(f.candidates, safe)]])]
            for f, (rows, marks) in zip(found, groups, strict=True)
        )

    enough = right_first(np.inf) - LOSS_ALLOWED * len(found)
    safe = next(safe for safe in [*np.arange(0, 10, 0.25).tolist(), 100.0] if right_first(safe) >= enough)
    passed_over = [_log_odds(c) for f in found for c in f.candidates[depth(f.candidates, safe) :]]
    return weights | {"safe lead": safe, UNREAD: round(float(np.median(passed_over or [0])), 3)}


def _sentences(found: Sequence[_Found]) -> dict[str, float]:
    rows, marks = [], []
    for one in (one for one in found if one.question.case.evidence):
        for candidate in (c for c, is_right in zip(one.candidates, one.marks, strict=True) if is_right):
            rows += sentence_features(one.query, candidate, one.question.language)
            marks += evidence_sentences(one.question.case, candidate.passage)
    return fit_logistic(rows, marks)


def _judged(asked: Asked) -> list[tuple[Features, bool]]:
    """Nothing is refused here, so that every answer can be judged."""
    replies = [(q, course.answer(q.case.question).reply) for q, course in _configured(asked, "verdict.caveat=0")]
    return [(reply.features, bool(q.case.is_right(reply))) for q, reply in replies if reply.features]


def _confidence(judged: Sequence[tuple[Features, bool]]) -> dict[str, float]:
    rows = [{name: value for name, value in features.items() if name != UNFITTED} for features, _ in judged]
    return fit_logistic(rows, [right for _, right in judged], ["rerank", "closest", "coverage"], RARE_SIGNALS)
