"""Chooses the routing thresholds that take the least work and lose no evidence."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ragcore.config.stage_options import QueryOptions
from ragcore.evaluation.cases import Case
from ragcore.values.answer import Findings

CANDIDATES = ((90, 60), (85, 55), (80, 50), (75, 45), (70, 40), (60, 30))
FEWEST_QUESTIONS = 30  # with fewer, losing nothing would be luck
MOST_QUESTIONS = 150
WORTHWHILE = 0.02  # the least share of work that a change has to save

Search = Callable[[Case, QueryOptions], Findings]


@dataclass(frozen=True)
class Routing:
    high: float
    low: float
    work: float  # tokens that models read to retrieve and rerank, a question
    found: int  # questions whose evidence is among the best passages
    lost: int  # questions whose evidence stands lower than under the present thresholds


def compare_routing(
    cases: Sequence[Case], present: QueryOptions, search: Search, progress: Callable[[int, int], None]
) -> list[Routing]:
    """The present thresholds first, then the others. Empty if too few questions have known evidence."""
    cases = cases[:MOST_QUESTIONS]
    if sum(case.has_evidence for case in cases) < FEWEST_QUESTIONS:
        return []
    pairs = dict.fromkeys([(present.high, present.low), *CANDIDATES])
    options = [QueryOptions(high=high, low=low) for high, low in pairs]
    rows = []
    for done, case in enumerate(cases):
        progress(done, len(cases))
        if row := _searched(case, options, search):
            rows.append(row)
    return [
        Routing(
            option.high,
            option.low,
            work=round(sum(row[column][1] for row in rows) / len(rows), 1),
            found=sum(row[column][0] < math.inf for row in rows),
            lost=sum(row[column][0] > row[0][0] for row in rows),
        )
        for column, option in enumerate(options if rows else ())
    ]


def cheapest(compared: Sequence[Routing]) -> Routing:
    best = min((routing for routing in compared if not routing.lost), key=lambda routing: routing.work)
    return best if best.work < (1 - WORTHWHILE) * compared[0].work else compared[0]


def _searched(case: Case, options: Sequence[QueryOptions], search: Search) -> list[tuple[float, int]] | None:
    """The evidence's place and the work under each option. Those that give the same level share one search."""
    first = search(case, options[0])
    score = next((step.get("score", 0.0) for step in first.trace.steps if step["stage"] == "score"), 0.0)
    by_level = {options[0].level(score): first}
    for option in options:
        if option.level(score) not in by_level:
            by_level[option.level(score)] = search(case, option)
    if any(found.trace.degraded for found in by_level.values()):
        return None
    return [_measured(case, by_level[option.level(score)]) for option in options]


def _measured(case: Case, found: Findings) -> tuple[float, int]:
    place = next((place for place, passage in enumerate(found.passages) if case.is_evidence(passage)), math.inf)
    return place, found.trace.local_tokens["retrieval"] + found.trace.local_tokens["reranking"]
