"""Filters, searches with each retriever, and widens the search when the route says so."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ragcore.errors import PluginFault, Unavailable
from ragcore.extension.checks import checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import Hit, SearchRequest
from ragcore.llm.query_expansion import model_wording
from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.fuse import Hits, fuse
from ragcore.stages.understand import embed_question
from ragcore.text.tokenizer import terms
from ragcore.values.candidates import Candidate
from ragcore.values.query import Query, Route

SEARCH_DEPTH = 30  # fusion needs to see further down each list than it keeps
FEEDBACK_PASSAGES = 3
FEEDBACK_TERMS = 5
FEEDBACK_PULL = 0.5
SUGGESTED = 2  # passages found by a language model's words; they follow as many of the question's own
ORIGINAL_SHARE = 2 / 3  # of a widened route's candidates, so all that the standard route would have had


def allowed_passages(run: Run, question: Question, course: OpenCourse) -> np.ndarray:
    with run.trace.step("filter") as details:
        allowed = course.view.matching(question.passes) if question.passes else course.view.visible
        allowed.flags.writeable = False
        details["passages"] = int(allowed.sum())
        return allowed


def retrieve(
    run: Run, question: Question, query: Query, route: Route, course: OpenCourse, allowed: np.ndarray
) -> list[Candidate]:
    """The route's candidates, best first."""
    if not allowed.any():
        return []
    depth = max(SEARCH_DEPTH, route.limit)
    request = SearchRequest(query.glossed, query.search_terms, query.vector, allowed, depth)
    hits = _search(run, request, course)
    if not hits:
        raise Unavailable("The course cannot be searched just now. Please try again shortly.")
    candidates = fuse(run, hits, query, course, route.limit)
    if not (route.expand and candidates):
        return candidates
    split = round(route.limit * ORIGINAL_SHARE)
    kept, rest = candidates[:split], candidates[split:]
    if wording := model_wording(run, query):
        suggested = _search(run, _worded(run, request, wording, course), course)
        best = {position for found in suggested.values() for position in list(found)[:SUGGESTED]}
        new = best - {candidate.position for candidate in kept}
        kept[SUGGESTED:SUGGESTED] = fuse(run, suggested, query, course, min(SUGGESTED, route.limit - split), new)
    widened = []
    with run.guarded("expand", "expansion", "core"):
        widened.append(_with_feedback(request, candidates[:FEEDBACK_PASSAGES], course))
    if query.text != question.text:
        widened.append(_worded(run, request, question.text, course))
    new = set[int]().union(*(found for wider in widened for found in _search(run, wider, course).values()))
    rest += fuse(run, hits, query, course, route.limit - split, new.difference(*hits.values()))
    taken = {candidate.position for candidate in kept}
    rest = sorted((found for found in rest if found.position not in taken), key=lambda found: -found.prior)
    return [*kept, *rest][: route.limit]


def _worded(run: Run, request: SearchRequest, text: str, course: OpenCourse) -> SearchRequest:
    return replace(
        request, text=text, terms=terms(text, course.view.language), vector=embed_question(run, text, course)
    )


def _search(run: Run, request: SearchRequest, course: OpenCourse) -> Hits:
    """The hits of each retriever that works."""
    hits = {}
    for name in run.components.names(Kind.RETRIEVER):
        with run.guarded("retrieve", Kind.RETRIEVER, name) as details:
            searcher = course.snapshot.searcher(run.components.get(Kind.RETRIEVER, name))
            hits[name] = _permitted(searcher.search(request), request)
            details["hits"] = len(hits[name])
    return hits


def _permitted(hits: Sequence[Hit], request: SearchRequest) -> dict[int, float]:
    """Checked again here, so that a careless retriever cannot leak a hidden passage."""
    permitted: dict[int, float] = {}
    for position, score in hits:
        if not isinstance(position, int | np.integer) or not 0 <= position < len(request.allowed):
            raise PluginFault("it returned a position at which there is no passage")
        if request.allowed[position] and len(permitted) < request.limit:
            permitted.setdefault(int(position), checked_number(score, "a score"))
    return permitted


def _with_feedback(request: SearchRequest, best: Sequence[Candidate], course: OpenCourse) -> SearchRequest:
    """Pseudo-relevance feedback: move the search towards what its best passages have in common."""
    view = course.view
    counts = Counter(term for found in best for term in dict.fromkeys(terms(found.passage.text, view.language)))
    shared = [term for term, count in counts.items() if count > 1 and term not in request.terms]
    added = sorted(shared, key=lambda term: -counts[term] * view.idf(term))[:FEEDBACK_TERMS]
    vector = request.vector
    if vector is not None:
        theirs = course.snapshot.corpus.vectors[[found.position for found in best]]
        vector = vector + FEEDBACK_PULL * theirs.mean(axis=0)
        vector /= np.linalg.norm(vector) or 1.0
    return replace(request, terms=[*request.terms, *added], vector=vector)
