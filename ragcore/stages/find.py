"""Retrieves and reranks along a route, and along the next one if the evidence is weak."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.rerank import rerank
from ragcore.stages.retrieve import retrieve
from ragcore.values.candidates import Candidate
from ragcore.values.query import Query, Route


def find(
    run: Run, question: Question, query: Query, route: Route, course: OpenCourse, allowed: np.ndarray
) -> tuple[list[Candidate], Route]:
    """The ranked candidates, and the route that was taken in the end."""
    ranked = rerank(run, query, route, retrieve(run, question, query, route, course, allowed))
    wider = route.escalation
    if wider is None or not _weak(run, ranked) or allowed.sum() <= sum(c.rerank is not None for c in ranked):
        return ranked, route
    with run.trace.step("escalate") as details:
        details.update(action=wider.action, limit=wider.limit)
    ranked = rerank(run, query, wider, retrieve(run, question, query, wider, course, allowed), earlier=ranked)
    return ranked, replace(wider, reason=f"{route.reason} {wider.reason}", escalation=None)


def _weak(run: Run, ranked: Sequence[Candidate]) -> bool:
    scores = [candidate.rerank for candidate in ranked if candidate.rerank is not None]
    return bool(scores) and max(scores) < run.options.ranking.weak
