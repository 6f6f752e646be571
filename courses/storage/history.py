"""Finds a course's earlier questions that are close to a new one."""

import json
import threading
from collections.abc import Collection

import numpy as np

from courses.models import Course, RoutingOutcome
from courses.storage import raw_sql, vectors
from courses.storage.lru_map import PerCourse
from ragcore import PastQuestion
from ragcore.values.answer import Status

REMEMBERED = 1000
LEAST_SIMILARITY = 0.8
MOST_SIMILAR = 10

_OUTCOMES = "courses_routingoutcome JOIN courses_outcomedetail ON outcome_id = id"
_NEW = f"""
    SELECT id, model, vector FROM {_OUTCOMES}
    WHERE course_id = %s AND id > %s AND NOT trial AND NOT courses_routingoutcome.degraded
    ORDER BY id DESC LIMIT {REMEMBERED}
"""
_FARED = f"SELECT id, label, status, confidence, relevance, student, sources FROM {_OUTCOMES} WHERE id IN ({{}})"


class _RecentVectors:
    """A ring of the latest questions' vectors. All else is read afresh, so labels and erasures count at once."""

    def __init__(self, course_id: int, model: str, dimension: int) -> None:
        self._course_id, self._model = course_id, model
        self._ids = np.zeros(REMEMBERED, dtype=np.int64)
        self._matrix = np.zeros((REMEMBERED, dimension), dtype=np.float32)
        self._added = self._last_id = 0
        self._lock = threading.Lock()

    def closest(self, vector: np.ndarray) -> dict[int, float]:
        with self._lock:
            self._catch_up()
            # einsum, because a BLAS product would wake threads that then compete with the models'.
            similarities = np.einsum("ij,j->i", self._matrix[: self._added], vector)
            close = np.flatnonzero(similarities >= LEAST_SIMILARITY)
            best = close[np.lexsort((-self._ids[close], -similarities[close]))][:MOST_SIMILAR]
            return {int(self._ids[place]): min(1.0, float(similarities[place])) for place in best}

    def _catch_up(self) -> None:
        new = raw_sql.run(_NEW, self._course_id, self._last_id)
        for self._last_id, model, vector in reversed(new):
            if vector and model == self._model:
                place = self._added % REMEMBERED
                self._ids[place], self._matrix[place] = self._last_id, vectors.from_bytes(vector)
                self._added += 1


_recent: PerCourse[_RecentVectors] = PerCourse()


def similar_questions(
    course: Course, model: str, vector: np.ndarray, visible: Collection[int], student: str
) -> list[PastQuestion]:
    """Leaves out staff's trials, and questions that were answered from a version that this caller cannot see."""
    recent = _recent.get(course.pk, (course.created_at, model), lambda: _RecentVectors(course.pk, model, len(vector)))
    if not (close := recent.closest(vector)):
        return []
    rows = raw_sql.run(_FARED.format(", ".join(["%s"] * len(close))), *close)
    return [
        PastQuestion(close[pk], _success(label, status, confidence), relevance, bool(student) and asker == student)
        for pk, label, status, confidence, relevance, asker, sources in rows
        if all(source in visible for source in json.loads(sources))
    ]


def _success(label: str, status: str, confidence: float) -> float:
    if status == Status.REFUSED:
        return 0.0
    return float(label == RoutingOutcome.Label.RIGHT) if label else confidence
