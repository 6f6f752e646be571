"""From question to answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ragcore.config.components import Components
from ragcore.llm.providers import Providers
from ragcore.llm.second_opinion import second_opinion
from ragcore.lookups.later_news import later_news
from ragcore.lookups.look_up import looked_up
from ragcore.messages.classifier import MessageKind, classify
from ragcore.messages.exercises import without_pasted_exercise
from ragcore.messages.refusal import no_materials, refusal
from ragcore.messages.respond import respond
from ragcore.messages.small_talk import support_message
from ragcore.ports import CourseStore
from ragcore.run import Prices, Run
from ragcore.stages.admit import Question, admit, admit_limit
from ragcore.stages.approved import approved_by_meaning
from ragcore.stages.cache import CacheStage, still_found
from ragcore.stages.find import find
from ragcore.stages.follow_up import FOLLOW_UP
from ragcore.stages.generate import generate
from ragcore.stages.reply import answered
from ragcore.stages.retrieve import allowed_passages
from ragcore.stages.route import choose_route
from ragcore.stages.score_query import UNSCORED, score_query
from ragcore.stages.understand import understand
from ragcore.values.answer import Answer, Findings, Reference, Status
from ragcore.values.answer_stream import Answering, Writing
from ragcore.values.query import NO_SEARCH, Action
from ragcore.values.trace import Trace

Filters = Mapping[str, Any] | None


@dataclass(frozen=True)
class Pipeline:
    components: Components
    prices: Prices = field(default_factory=Prices)
    providers: Providers = field(default_factory=Providers)

    def warm_up(self) -> None:
        self.components.warm_up()

    def ask(self, question: object, store: CourseStore, filters: Filters = None, trace: Trace | None = None) -> Answer:
        return self.stream(question, store, filters, trace).finish()

    def stream(
        self, text: object, store: CourseStore, filters: Filters = None, trace: Trace | None = None
    ) -> Answering:
        run = self._run(store, trace)
        return Answering(_respond(run, admit(run, text, filters), store))

    def search(
        self, question: object, store: CourseStore, filters: Filters = None, limit: int = 5, trace: Trace | None = None
    ) -> Findings:
        run = self._run(store, trace)
        return _search(run, admit(run, question, filters), store, admit_limit(limit))

    def support_for(self, message: str) -> str:
        """The support message, if a student who writes this to the staff seems to be in distress."""
        run = Run(self.components, self.prices, Trace())
        return support_message(run) if classify(run, message, None)[0] is MessageKind.DISTRESS else ""

    def _run(self, store: CourseStore, trace: Trace | None) -> Run:
        return Run(self.components, self.prices, trace or Trace(), providers=self.providers, wallet=store.wallet)


def _respond(run: Run, message: Question, store: CourseStore) -> Writing[Answer]:
    answer = yield from respond(run, message, store, _answer)
    with run.trace.step("record"):
        store.record(answer)
    run.trace.finish()
    return answer


def _answer(run: Run, question: Question, store: CourseStore) -> Writing[Answer]:
    from_staff = approved_by_meaning(run, question, store)
    if (answer := from_staff.answer or looked_up(run, question, store)) is None:
        cache = CacheStage(run, question, store)
        with cache.exact() as entry:
            route = choose_route(run, question.text, entry.query_confidence, cached=True) if entry else None
            if entry and route and route.action == Action.USE_CACHE:
                answer = cache.serve(entry, route, entry.query_confidence, "exact")
            else:
                answer = yield from _work_out(run, question, store, cache)
    return replace(answer, similar_questions=from_staff.near_misses)


def _work_out(run: Run, question: Question, store: CourseStore, cache: CacheStage) -> Writing[Answer]:
    if (course := store.open()) is None:
        return Answer(question.text, no_materials(run), NO_SEARCH, UNSCORED, run.trace, usage=run.usage)
    query = understand(run, question.text, course)
    confidence = score_query(run, query, course.view, store)
    allowed = without_pasted_exercise(question.text, course.view, allowed_passages(run, question, course))
    near = cache.near(query, confidence)
    near = near if near and still_found(run, near, question, query, course, allowed) else None
    route = choose_route(run, question.text, confidence, cached=near is not None)
    if near and route.action == Action.USE_CACHE:
        return cache.serve(near, route, confidence, "near")
    found = find(run, question, query, route, course, allowed)
    if news := later_news(run, query, found, course, allowed, store.now):
        reply = news
    elif found.status is Status.REFUSED:
        reply = second_opinion(run, query, found) or refusal(run, query, found, course.view)
    else:
        reply = answered(found.status, (yield from generate(run, query, found.context)), found.context, found.ranked)
    usage = {operation: spent for operation, spent in run.usage.items() if operation != FOLLOW_UP}  # what a hit saves
    evidence = found.evidence
    reply = replace(
        reply, confidence=evidence.probability, features=evidence.features, rounds=found.rounds, usage=usage
    )
    answer = Answer(question.text, reply, found.route, confidence, run.trace, vector=query.vector, usage=run.usage)
    cache.keep(answer, query)
    return answer


def _search(run: Run, question: Question, store: CourseStore, limit: int) -> Findings:
    """Nothing is generated, cached or recorded."""
    if (course := store.open()) is None:
        return Findings((), Status.REFUSED, 0.0, run.trace)
    query = understand(run, question.text, course)
    route = choose_route(run, question.text, score_query(run, query, course.view, store), cached=False)
    found = find(run, question, query, route.at_least(limit), course, allowed_passages(run, question, course))
    passages = [Reference.scored(candidate) for candidate in found.ranked[:limit]]
    return Findings(passages, found.status, found.evidence.probability, run.trace)
