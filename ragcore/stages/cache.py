"""Looks a question up among earlier answers, and keeps new ones."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ragcore.extension.matcher_contract import Answered
from ragcore.index.atomic_folders import digest
from ragcore.lookups.matching import match
from ragcore.ports import AnswerCache, CachedAnswer, CourseStore, OpenCourse
from ragcore.run import Run
from ragcore.stages.admit import Question
from ragcore.stages.retrieve import retrieve
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Answer, Status
from ragcore.values.query import STANDARD_ROUTE, Query, QueryConfidence, Route

POLL_SECONDS = 0.03
BRIEF_SECONDS = 1
PATIENCE_SECONDS = 30  # with a caller that is slow, or has died
MOST_COMPARED = 2
MODEL_CALLS = 3  # to expand, to judge and to write


class CacheStage:
    """Its keys cover all that can change an answer, so an outdated entry can never be found."""

    def __init__(self, run: Run, question: Question, store: CourseStore) -> None:
        self._run, self._options, self._question = run, run.options.cache, question.text
        self._cache = store.cache if self._options.size else None
        self._scope = [store.fingerprint, run.components.identity, question.filters] if self._cache else []
        self._patience: float = PATIENCE_SECONDS
        if provider := run.provider:
            self._scope += [provider.url, provider.model]
            self._patience += MODEL_CALLS * provider.timeout
        self._key, self._signature = digest([*self._scope, normalised(question.text)]), digest(self._scope)
        self._claimed = False

    @contextmanager
    def exact(self) -> Iterator[CachedAnswer | None]:
        """The entry for this very question. If another caller is working it out, wait for theirs."""
        entry = None
        if self._cache:
            with self._run.trace.step("cache") as details:
                # Without an end to the wait, callers would queue up to time out one by one on a stalled provider.
                entry = self._await_entry(self._cache, BRIEF_SECONDS if self._run.provider else self._patience)
                if not entry and not self._claimed and self._run.provider:  # this, too, is waiting for its model
                    with self._run.providers.place_to_wait(self._run.options.llm.provider) as has_place:
                        entry = self._await_entry(self._cache, self._patience) if has_place else None
                if entry and not self._servable(entry.query_confidence):
                    entry = None
                details["exact"] = entry is not None
        try:
            yield entry
        finally:
            if self._cache and self._claimed:
                self._cache.release(self._key)

    def _await_entry(self, cache: AnswerCache, seconds: float) -> CachedAnswer | None:
        until = time.monotonic() + seconds
        while not (entry := cache.get(self._key)) and not self._claim() and time.monotonic() < until:
            time.sleep(POLL_SECONDS)
        return entry

    def _claim(self) -> bool:
        self._claimed = bool(self._cache and self._cache.claim(self._key, self._patience))
        return self._claimed

    def near(self, query: Query, confidence: QueryConfidence) -> CachedAnswer | None:
        """An answer to a rewording of the question. It still has to pass `still_found`."""
        if not self._cache or query.vector is None or not self._servable(confidence):
            return None
        with self._run.trace.step("cache") as details:
            close = self._cache.closest(self._signature, query.vector, self._options.near_similarity, MOST_COMPARED)
            details["close"] = len(close)
        return next((entry for entry in close if self._asks_the_same(query.text, entry)), None)

    def _asks_the_same(self, question: str, entry: CachedAnswer) -> bool:
        """Both ways round, so that neither asks for more than the other."""
        return all(
            match(self._run, one, [Answered(other, entry.reply.text)])[0] >= self._options.near_match
            for one, other in itertools.permutations((question, entry.question))
        )

    def serve(self, entry: CachedAnswer, route: Route, confidence: QueryConfidence, hit: str) -> Answer:
        if self._cache:
            self._cache.count_hit(entry.key)
        run = self._run
        return Answer(self._question, entry.reply, route, confidence, run.trace, hit, entry.vector, usage=run.usage)

    def keep(self, answer: Answer, query: Query) -> None:
        confidence = answer.query_confidence
        if not self._cache or self._run.trace.degraded or not self._servable(confidence):
            return
        with self._run.trace.step("cache") as details:
            refused = answer.reply.status is Status.REFUSED
            hours = details["kept_hours"] = self._options.refusal_hours if refused else answer.route.cache_hours
            if hours:
                signature = self._signature if answer.reply.citations else ""
                entry = CachedAnswer(self._key, signature, query.text, answer.reply, confidence, query.vector)
                self._cache.put(entry, hours, self._options.size)
                self._claimed = False

    def _servable(self, confidence: QueryConfidence) -> bool:
        return self._run.options.query.level(confidence.score).at_least(self._options.min_level)


def still_found(
    run: Run, entry: CachedAnswer, question: Question, query: Query, course: OpenCourse, allowed: np.ndarray
) -> bool:
    """Whether retrieval for the new wording finds every passage that the cached answer cites."""
    candidates = retrieve(run, question, query, STANDARD_ROUTE, course, allowed)
    return all(
        any(found.material.id == cited.source and cited.text in found.passage.text for found in candidates)
        for cited in entry.reply.citations
    )
