"""From question to answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ragcore.answer import Answer, Findings, Reference, Status
from ragcore.components import Components
from ragcore.query import NO_SEARCH, Action
from ragcore.stages.admit import Question, admit, admit_limit
from ragcore.stages.cache import CacheStage, still_found
from ragcore.stages.context import grow_context
from ragcore.stages.evidence import score_evidence, verdict
from ragcore.stages.find import find
from ragcore.stages.generate import generate
from ragcore.stages.reply import EMPTY_COURSE, answered, refused
from ragcore.stages.retrieve import allowed_passages
from ragcore.stages.route import choose_route
from ragcore.stages.run import Prices, Run
from ragcore.stages.score_query import UNSCORED, score_query
from ragcore.stages.understand import understand
from ragcore.storage import CourseStore
from ragcore.trace import Trace

Filters = Mapping[str, Any] | None


@dataclass(frozen=True)
class Pipeline:
    components: Components
    prices: Prices = field(default_factory=Prices)

    def warm_up(self) -> None:
        self.components.warm_up()

    def ask(self, question: object, store: CourseStore, filters: Filters = None, trace: Trace | None = None) -> Answer:
        run = Run(self.components, self.prices, trace or Trace())
        admitted = admit(run, question, filters)
        cache = CacheStage(run, admitted, store)
        with cache.exact() as entry:
            route = choose_route(run, entry.query_confidence, cached=True) if entry else None
            if entry and route and route.action == Action.USE_CACHE:
                answer = cache.serve(entry, route, entry.query_confidence, "exact")
            else:
                answer = _work_out(run, admitted, store, cache)
        with run.trace.step("record"):
            store.record(answer)
        run.trace.finish()
        return answer

    def search(
        self, question: object, store: CourseStore, filters: Filters = None, limit: int = 5, trace: Trace | None = None
    ) -> Findings:
        """The best passages, and how likely they are to answer. Nothing is generated, cached or recorded."""
        run = Run(self.components, self.prices, trace or Trace())
        admitted, limit = admit(run, question, filters), admit_limit(limit)
        if (course := store.open()) is None:
            return Findings((), Status.REFUSED, 0.0, run.trace)
        query = understand(run, admitted.text, course)
        route = choose_route(run, score_query(run, query, course.view, store), cached=False).at_least(limit)
        ranked, _ = find(run, admitted, query, route, course, allowed_passages(run, admitted, course))
        context, _ = grow_context(run, query, ranked, course.view.language)
        evidence = score_evidence(run, query, course.view, ranked, context)
        passages = [Reference.scored(candidate) for candidate in ranked[:limit]]
        return Findings(passages, verdict(run, evidence), evidence.probability, run.trace)


def _work_out(run: Run, question: Question, store: CourseStore, cache: CacheStage) -> Answer:
    if (course := store.open()) is None:
        return Answer(question.text, EMPTY_COURSE, NO_SEARCH, UNSCORED, run.trace)
    query = understand(run, question.text, course)
    confidence = score_query(run, query, course.view, store)
    allowed = allowed_passages(run, question, course)
    near = cache.near(query, confidence)
    near = near if near and still_found(run, near, question, query, course, allowed) else None
    route = choose_route(run, confidence, cached=near is not None)
    if near and route.action == Action.USE_CACHE:
        return cache.serve(near, route, confidence, "near")
    ranked, route = find(run, question, query, route, course, allowed)
    context, rounds = grow_context(run, query, ranked, course.view.language)
    evidence = score_evidence(run, query, course.view, ranked, context)
    status = verdict(run, evidence)
    reply = (
        refused(ranked)
        if status is Status.REFUSED
        else answered(status, generate(run, query, context), context, ranked)
    )
    reply = replace(reply, confidence=evidence.probability, features=evidence.features, rounds=rounds, usage=run.usage)
    answer = Answer(question.text, reply, route, confidence, run.trace, vector=query.vector)
    cache.keep(answer, query)
    return answer
