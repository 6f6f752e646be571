"""The best passages, and how likely they are to answer. Nothing is generated, cached or recorded."""

from ragcore.ports import CourseStore
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.context import grow_context
from ragcore.stages.evidence import score_evidence, verdict
from ragcore.stages.find import find
from ragcore.stages.retrieve import allowed_passages
from ragcore.stages.route import choose_route
from ragcore.stages.score_query import score_query
from ragcore.stages.understand import understand
from ragcore.values.answer import Findings, Reference, Status


def search(run: Run, question: Question, store: CourseStore, limit: int) -> Findings:
    if (course := store.open()) is None:
        return Findings((), Status.REFUSED, 0.0, run.trace)
    query = understand(run, question.text, course)
    route = choose_route(run, score_query(run, query, course.view, store), cached=False).at_least(limit)
    ranked, _ = find(run, question, query, route, course, allowed_passages(run, question, course))
    context, _ = grow_context(run, query, ranked, course.view.language)
    evidence = score_evidence(run, query, course.view, ranked, context)
    passages = [Reference.scored(candidate) for candidate in ranked[:limit]]
    return Findings(passages, verdict(run, evidence), evidence.probability, run.trace)
