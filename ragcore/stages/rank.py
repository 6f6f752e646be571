"""Calls the ranker and holds it to its contract. If it fails, the retrievers' and the reranker's scores decide."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from ragcore.extension.checks import checked_number, checked_scores
from ragcore.extension.component import Kind
from ragcore.extension.ranker_contract import Ranker, RankRequest, ReadOnRequest, WeighRequest
from ragcore.run import Run
from ragcore.values.candidates import Candidate
from ragcore.values.probability import softmax
from ragcore.values.query import Query

_Result = TypeVar("_Result")


def in_first_order(run: Run, query: Query, candidates: Sequence[Candidate]) -> list[Candidate]:
    request = RankRequest(query, candidates)
    priors = _ask(run, lambda ranker: checked_scores(ranker.first_order(request), len(candidates)))
    scored = sorted(zip(candidates, priors, strict=True), key=lambda row: -row[1])
    return [replace(candidate, prior=prior) for candidate, prior in scored]


def next_to_read(run: Run, query: Query, read: Sequence[Candidate], waiting: Sequence[Candidate]) -> int:
    request = ReadOnRequest(query, read, waiting)
    return int(_ask(run, lambda ranker: checked_number(ranker.read_on(request), "the number to read", 0)))


def in_final_order(run: Run, query: Query, candidates: Sequence[Candidate]) -> list[Candidate]:
    request = RankRequest(query, candidates)
    with run.trace.step("rank", run.components.names(Kind.RANKER)[0]):
        scores = _ask(run, lambda ranker: checked_scores(ranker.final_order(request), len(candidates)))
    scored = sorted(zip(candidates, scores, softmax(scores), strict=True), key=lambda row: -row[1])
    return [replace(candidate, relevance=score, share=share) for candidate, score, share in scored]


def sentence_weights(run: Run, query: Query, candidate: Candidate) -> list[float]:
    request, count = WeighRequest(query, candidate), len(candidate.passage.sentences)
    return _ask(run, lambda ranker: checked_scores(ranker.sentence_weights(request), count, 0, 1))


def _ask(run: Run, call: Callable[[Ranker], _Result]) -> _Result:
    if not run.failed(Kind.RANKER):
        try:
            return call(run.components.get(Kind.RANKER))
        except Exception:
            with run.guarded("rank", Kind.RANKER):  # it is called many times, so only a failure is traced
                raise
    return call(Ranker())
