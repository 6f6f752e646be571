"""The contracts of the components that work on one question."""

import functools
import itertools
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from ragcore.extension.component import Kind
from ragcore.extension.contracts import EvidenceConfidence, Generation, Prompt, Reranked, RouteRequest
from ragcore.extension.ranker_contract import ReadOnRequest, WeighRequest
from ragcore.testing import samples
from ragcore.testing.contract import StageContract
from ragcore.testing.samples import Materials
from ragcore.values.query import Action, Level, PastQuestion, QueryConfidence, Route


def _expect(result: object, wanted: type) -> Any:
    assert isinstance(result, wanted), f"it returned {result!r:.100}, where a {wanted.__name__} is promised"
    return result


def _within(scores: list[float], most: float) -> np.ndarray:
    assert all(0 <= score <= most for score in scores), f"scores must be from 0 to {most}, and it gave {scores}"
    return np.array(scores, dtype=float)


class QueryScorerContract(StageContract):
    _kind = Kind.QUERY_SCORER

    def _result(self, component: Any, request: Any) -> np.ndarray:
        return _within([_expect(component.score(request), QueryConfidence).score], 100)

    def test_a_clear_question_scores_above_a_vague_one(self) -> None:
        clear, vague = (self._result(self.build(), self.request(text)) for text in (samples.CLEAR, samples.VAGUE))
        assert clear > vague, f"{samples.CLEAR!r} got {clear}, and {samples.VAGUE!r} got {vague}"

    def test_any_history_leaves_the_score_in_range(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        for past in (PastQuestion(1.0, 1.0, 1.0, True), PastQuestion(0.8, 0.0, 0.0, False)):
            self._result(component, replace(request, history=[past] * 20))


class RouterContract(StageContract):
    _kind = Kind.ROUTER

    def _result(self, component: Any, request: RouteRequest) -> Route:
        route = _expect(component.route(request), Route)
        assert request.cached or route.action != Action.USE_CACHE, "it chose the cache, which holds no answer"
        assert not route.escalation or route.escalation.action != Action.USE_CACHE, "it escalates to the cache"
        for step in filter(None, (route, route.escalation)):
            assert isinstance(step.reason, str) and step.reason, "a route needs a reason"
            assert step.action == Action.USE_CACHE or step.limit >= 1, "a search needs a limit of 1 or more"
            assert step.cache_hours >= 0, "cache_hours may not be negative"
            assert request.may_expand or not step.expand, "it expands in a course that has switched expansion off"
        return route

    def test_every_situation_gets_a_valid_route(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        scores = [(0, Level.LOW), (49.9, Level.LOW), (50, Level.MEDIUM), (80, Level.HIGH), (100, Level.HIGH)]
        for (score, level), cached, expand in itertools.product(scores, (False, True), (False, True)):
            confidence = QueryConfidence(score)
            self._result(
                component, replace(request, confidence=confidence, level=level, cached=cached, may_expand=expand)
            )


class RankerContract(StageContract):
    _kind = Kind.RANKER

    def _result(self, component: Any, request: Any) -> np.ndarray:
        orders = [list(component.first_order(request)), list(component.final_order(request))]
        assert all(len(order) == len(request.candidates) for order in orders), "each candidate needs one score"
        assert np.isfinite(orders).all(), f"scores must be finite, and it gave {orders}"
        return np.array(orders)

    def test_scores_come_in_the_order_of_the_candidates(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        by_name = {candidate.material.name: candidate for candidate in request.candidates}
        for names in (["exam", "sorting"], ["sorting", "exam"]):
            for order in self._result(component, replace(request, candidates=[by_name[name] for name in names])):
                scores = dict(zip(names, order.tolist(), strict=True))
                assert scores["exam"] > scores["sorting"], f"for {samples.CLEAR!r}, the passages were scored {scores}"

    def test_candidates_that_the_reranker_did_not_read(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        unread = [replace(candidate, rerank=None, focus=(), chances=()) for candidate in request.candidates]
        self._result(component, replace(request, candidates=unread))
        assert component.read_on(ReadOnRequest(request.query, [], unread)) >= 1, "it has the reranker read nothing"
        for candidate in unread:
            weights = _within(list(component.sentence_weights(WeighRequest(request.query, candidate))), 1)
            assert len(weights) == len(candidate.passage.sentences), "each sentence needs one weight"


class RerankerContract(StageContract):
    _kind = Kind.RERANKER

    def _result(self, component: Any, request: Any) -> np.ndarray:
        results, wanted = list(component.rerank(request)), len(request.candidates)
        assert len(results) == wanted, f"it returned {len(results)} scores for {wanted} candidates"
        return _within([result.score if isinstance(result, Reranked) else result for result in results], 1)

    def test_scores_come_in_the_order_of_the_candidates(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        by_name = {candidate.material.name: candidate for candidate in request.candidates}
        for names in (["exam", "sorting"], ["sorting", "exam"]):
            result = self._result(component, replace(request, candidates=[by_name[name] for name in names]))
            scores = dict(zip(names, result.tolist(), strict=True))
            assert scores["exam"] > scores["sorting"], f"for {samples.CLEAR!r}, the passages were scored {scores}"

    def test_candidates_may_come_a_few_at_a_time(self) -> None:
        component, request = self.build(), self.request(samples.CLEAR)
        earlier: list[Any] = []
        for candidate in request.candidates:
            (score,) = self._result(component, replace(request, candidates=[candidate], earlier=list(earlier)))
            earlier.append(replace(candidate, rerank=float(score)))


@dataclass
class _ScriptedModel:
    complete: Callable[[Prompt], str]
    cut_short: bool = False

    def fits(self, prompt: Prompt) -> bool:
        return True

    def stream(self, prompt: Prompt) -> Generator[str, None, None]:
        yield from self.complete(prompt)


class _ModelContract(StageContract):
    model_reply: ClassVar[Any] = None  # define `model_reply(self, prompt) -> str` to stand in for the language model

    def request(self, question: str, materials: Materials = samples.COURSE) -> Any:
        return self._with_model(super().request(question, materials))

    def _with_model(self, request: Any) -> Any:
        return replace(request, model=_ScriptedModel(self.model_reply)) if self.model_reply else request

    def _serving(self) -> Any:
        component = self.build()
        for name in ("score", "generate", "stream"):
            if self.model_reply and (method := getattr(component, name, None)):
                setattr(component, name, functools.partial(self._call_with_model, method))
        return component

    def _call_with_model(self, method: Callable[[Any], Any], request: Any) -> Any:
        return method(self._with_model(request))


class EvidenceScorerContract(_ModelContract):
    _kind = Kind.EVIDENCE_SCORER

    def _result(self, component: Any, request: Any) -> np.ndarray:
        return _within([_expect(component.score(request), EvidenceConfidence).probability], 1)

    def test_evidence_scores_above_none(self) -> None:
        found, none = (self._result(self.build(), self.request(text)) for text in (samples.CLEAR, samples.OFF_TOPIC))
        assert found > none, f"{samples.CLEAR!r} got {found}, and {samples.OFF_TOPIC!r} got {none}"


class GeneratorContract(_ModelContract):
    _kind = Kind.GENERATOR

    def _result(self, component: Any, request: Any) -> str:
        return self._supported(component.generate(request), request)

    def _supported(self, result: object, request: Any) -> str:
        generation = _expect(result, Generation)
        assert generation.text.strip() and generation.quotes, "an answer needs text, and a quotation to support it"
        for quote in generation.quotes:
            cited = quote.excerpt.candidate
            assert cited in [excerpt.candidate for excerpt in request.context], "it quotes from outside the context"
            assert quote.text.strip() and quote.text in cited.passage.text, f"{quote.text!r} is not word for word"
        return generation.text

    def test_the_answer_comes_from_the_context(self) -> None:
        text = self._result(self.build(), self.request(samples.CLEAR))
        assert "14" in text, f"the context says {samples.EXAM!r}, and the answer is {text!r}"

    def test_each_streamed_part_is_supported(self) -> None:
        request = self.request(samples.CLEAR)
        parts = [self._supported(part, request) for part in self.build().stream(request)]
        assert parts, "it streamed nothing"
