"""One course, as one caller may see it at one moment."""

import functools
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.utils import timezone

import ragcore
from courses import access
from courses.components import setup_digest
from courses.models import Course, IndexBuild
from courses.storage import history, outcomes, vectors
from courses.storage.approved import live_approved
from courses.storage.cache import DatabaseCache
from courses.storage.index_embedder import embedder_of
from courses.storage.snapshots import IndexReplaced, active_snapshot
from courses.storage.visible import Visible, visible_to
from courses.storage.wallet import DatabaseWallet
from ragcore.config.components import Components
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest
from ragcore.ports import OpenCourse
from ragcore.values.answer import NO_QUESTION, Answer, Reference
from ragcore.values.approved import Approved

AT_ONCE_SECONDS = 0.02  # a saved answer that is found so soon is not checked a second time


@dataclass(frozen=True)
class DatabaseStore:
    course: Course
    components: Components
    caller: access.Caller = access.STUDENT
    conversation: str = ""
    use_cache: bool = True
    arm: str = ""  # of an A/B test

    @functools.cached_property
    def _reading(self) -> tuple[Visible, float]:
        return visible_to(self.caller, self.course), time.monotonic()

    @property
    def _visible(self) -> Visible:
        return self._reading[0]

    def hidden_meanwhile(self) -> set[int]:
        """The materials that were visible when the question began, and are not now."""
        return self._materials.keys() - visible_to(self.caller, self.course).materials.keys()

    def confirm(self, shown: Iterable[Reference]) -> None:
        """The last check before anything is sent."""
        if (sources := {reference.source for reference in shown}) and sources & self.hidden_meanwhile():
            raise IndexReplaced

    @property
    def _materials(self) -> Mapping[int, ragcore.Material]:
        return self._visible.materials

    @functools.cached_property
    def fingerprint(self) -> str:
        course = self.course
        details = [course.pk, course.code, course.time_zone, course.active_build_id, self._visible.digest]
        return digest([*details, str(course.mid_term)] if course.mid_term else details)

    @property
    def now(self) -> datetime:
        return (self.caller.at or timezone.now()).astimezone(self.course.zone)

    @property
    def cache(self) -> DatabaseCache | None:
        return DatabaseCache(self.course.pk) if self.use_cache else None

    @property
    def wallet(self) -> DatabaseWallet:
        return DatabaseWallet(self.course)

    def earlier_questions(self, most: int) -> Sequence[str]:
        return self._latest("question", most)[::-1]

    def earlier_quotes(self, most: int) -> Sequence[str]:
        return [cited["quote"] for citations in self._latest("detail__citations", most) for cited in citations or ()]

    def _latest(self, column: str, most: int) -> list[Any]:
        if not self.conversation:
            return []
        turns = self.course.outcomes.filter(conversation=self._conversation, trial=self.caller.is_trial)
        asked = turns.exclude(question="").exclude(reason__in=NO_QUESTION)
        return list(asked.order_by("-pk").values_list(column, flat=True)[:most])

    def approved(self) -> Sequence[Approved]:
        if not self._visible.may_have_approved:
            return ()
        return live_approved(self.course, self.caller, self._materials)

    def open(self) -> OpenCourse | None:
        build = self.course.active_build
        if build is None or not self._materials:
            return None
        snapshot = active_snapshot(build)
        view = snapshot.view(self.course.code, self._materials)
        if not view.size and not Course.objects.filter(active_build=build).exists():
            raise IndexReplaced  # its versions are those of the next build
        return OpenCourse(view, snapshot, self._embedder(build), self.course.mid_term) if view.size else None

    def _embedder(self, build: IndexBuild) -> ragcore.Embedder:
        try:
            return embedder_of(build, self.components)
        except Exception as error:
            return _BrokenEmbedder(self.components.names(Kind.EMBEDDER)[0], error)

    def similar_questions(self, vector: np.ndarray) -> Sequence[ragcore.PastQuestion]:
        return history.similar_questions(self.course, self._model, vector, self._materials, self._student)

    def record(self, answer: Answer) -> None:
        reply = answer.reply
        if not answer.cache_hit or time.monotonic() - self._reading[1] > AT_ONCE_SECONDS:
            self.confirm([*reply.citations, *reply.context, *reply.related, *reply.ranked])
        outcomes.record(
            answer,
            self.course,
            self._model,
            student=self._student,
            conversation=self._conversation,
            trial=self.caller.is_trial,
            arm=self.arm,
            setup=setup_digest(self.components),
        )

    @property
    def _conversation(self) -> str:
        return outcomes.conversation_key(self.course, self.caller.user, self.conversation)

    @property
    def _model(self) -> str:
        return vectors.model_key(self.course.active_build.model) if self.course.active_build else ""

    @property
    def _student(self) -> str:
        return outcomes.pseudonym(self.course, self.caller.user)


class _BrokenEmbedder(ragcore.Embedder):
    """Stands in for one that cannot start, so that only its own stage fails and lexical search goes on."""

    def __init__(self, name: str, error: Exception) -> None:
        super().__init__()
        self.name, self._error = name, error  # type: ignore[misc]

    def embed(self, request: ragcore.EmbedRequest) -> np.ndarray:
        raise self._error
