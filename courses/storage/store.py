"""One course, as one caller may see it at one moment."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import ragcore
from courses import access
from courses.models import Course
from courses.storage import history, outcomes, vectors
from courses.storage.cache import DatabaseCache
from courses.storage.snapshots import active_snapshot
from ragcore.answer import Answer
from ragcore.component import Kind
from ragcore.components import Components
from ragcore.sealed import digest
from ragcore.storage import OpenCourse


@dataclass(frozen=True)
class DatabaseStore:
    course: Course
    components: Components
    caller: access.Caller = access.STUDENT
    conversation: str = ""
    use_cache: bool = True

    @functools.cached_property
    def _visible_rows(self) -> list[tuple[int, str, str, str, dict]]:
        materials = access.visible_materials(self.caller).filter(course=self.course).order_by("pk")
        return list(materials.values_list("current", "name", "title", "current__title", "metadata"))

    @functools.cached_property
    def _materials(self) -> dict[int, ragcore.Material]:
        return {
            version: ragcore.Material(version, name, title or own_title, metadata)
            for version, name, title, own_title, metadata in self._visible_rows
        }

    @functools.cached_property
    def fingerprint(self) -> str:
        return digest([self.course.pk, self.course.code, self.course.active_build_id, self._visible_rows])

    @property
    def cache(self) -> DatabaseCache | None:
        return DatabaseCache(self.course.pk) if self.use_cache else None

    def open(self) -> OpenCourse | None:
        build = self.course.active_build
        if build is None or not self._materials:
            return None
        snapshot = active_snapshot(build)
        view = ragcore.CourseView(self.course.code, snapshot.corpus, self._materials)
        return OpenCourse(view, snapshot, self._embedder()) if view.size else None

    def _embedder(self) -> ragcore.Embedder:
        try:
            return self.components.get(Kind.EMBEDDER)
        except Exception as error:
            return _BrokenEmbedder(self.components.names(Kind.EMBEDDER)[0], error)

    def similar_questions(self, vector: np.ndarray) -> Sequence[ragcore.PastQuestion]:
        return history.similar_questions(self.course, self._model, vector, self._materials, self._student)

    def record(self, answer: Answer) -> None:
        conversation = outcomes.conversation_key(self.course, self.caller.user, self.conversation)
        outcomes.record(
            answer,
            self.course,
            self._model,
            student=self._student,
            conversation=conversation,
            trial=self.caller.is_trial,
        )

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
