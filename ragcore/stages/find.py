"""From a route to judged evidence: the sequence that asking and searching share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ragcore.extension.contracts import EvidenceConfidence
from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.context import grow_context
from ragcore.stages.evidence import score_evidence, verdict
from ragcore.stages.rerank import rerank
from ragcore.stages.retrieve import retrieve
from ragcore.values.answer import Status
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.query import Query, Route


@dataclass(frozen=True)
class Found:
    route: Route  # the one taken in the end
    ranked: Sequence[Candidate]
    context: Sequence[Excerpt]
    rounds: int
    evidence: EvidenceConfidence
    status: Status


def find(run: Run, question: Question, query: Query, route: Route, course: OpenCourse, allowed: np.ndarray) -> Found:
    ranked = rerank(run, query, route, retrieve(run, question, query, route, course, allowed))
    if (wider := route.escalation) and _is_weak(run, ranked, int(allowed.sum())):
        with run.trace.step("escalate") as details:
            details.update(action=wider.action, limit=wider.limit)
        ranked = rerank(run, query, wider, retrieve(run, question, query, wider, course, allowed), earlier=ranked)
        route = replace(wider, reason=f"{route.reason} {wider.reason}", escalation=None)
    context, rounds = grow_context(run, query, ranked, course.view)
    evidence = score_evidence(run, query, course.view, ranked, context)
    return Found(route, ranked, context, rounds, evidence, verdict(run, evidence))


def _is_weak(run: Run, ranked: Sequence[Candidate], passages: int) -> bool:
    """Whether what was read is unconvincing, and there is more to read."""
    scores = [candidate.rerank for candidate in ranked if candidate.rerank is not None]
    return 0 < len(scores) < passages and max(scores) < run.options.ranking.weak
