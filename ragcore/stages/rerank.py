"""Has the reranker read the best candidates, going deeper only while the ranker is in doubt."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ragcore.errors import PluginFault
from ragcore.extension.checks import checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import Reranked, RerankRequest
from ragcore.run import Run
from ragcore.stages.rank import in_final_order, next_to_read
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.candidates import Candidate
from ragcore.values.query import Query, Route


def rerank(
    run: Run, query: Query, route: Route, candidates: Sequence[Candidate], earlier: Sequence[Candidate] = ()
) -> list[Candidate]:
    """All the candidates in their final order. What was read for an earlier route is not read again."""
    read = {candidate.position: candidate for candidate in earlier if candidate.rerank is not None}
    depth = math.ceil(route.limit * run.options.ranking.rerank_share)
    waiting = [candidate for candidate in candidates[:depth] if candidate.position not in read]
    with run.guarded("rerank", Kind.RERANKER) as details:
        stops_early = run.components.get(Kind.RERANKER).stops_early
        while waiting and (count := next_to_read(run, query, [*read.values()], waiting) if stops_early else depth):
            batch, waiting = waiting[:count], waiting[count:]
            read |= {found.position: found for found in _read(run, query, batch, list(read.values()))}
        details["read"] = len(read)
    if run.failed(Kind.RERANKER):
        read = {}
    return in_final_order(run, query, [*read.values(), *(found for found in candidates if found.position not in read)])


def _read(run: Run, query: Query, batch: Sequence[Candidate], earlier: Sequence[Candidate]) -> list[Candidate]:
    results = list(run.components.get(Kind.RERANKER).rerank(RerankRequest(query.glossed, batch, earlier)))
    if len(results) != len(batch):
        raise PluginFault(f"it returned {len(results)} scores for {len(batch)} candidates")
    run.trace.local_tokens["reranking"] += sum(estimate_tokens(query.glossed + c.passage.search_text) for c in batch)
    return [_with_result(candidate, result) for candidate, result in zip(batch, results, strict=True)]


def _with_result(candidate: Candidate, result: float | Reranked) -> Candidate:
    result = result if isinstance(result, Reranked) else Reranked(result)
    focus = tuple(checked_number(weight, "a sentence's focus", 0) for weight in result.focus)
    chances = tuple(checked_number(chance, "a sentence's chance", 0, 1) for chance in result.chances)
    if {len(focus), len(chances)} - {0, len(candidate.passage.sentences)}:
        raise PluginFault("it returned a focus or chances that are not one number for each sentence")
    return replace(candidate, rerank=checked_number(result.score, "a score", 0, 1), focus=focus, chances=chances)
