"""Asks a course under changed settings, and leaves no trace: no cache, no outcome, no history, no event."""

from collections.abc import Sequence

import numpy as np

from courses import components
from courses.access import Caller
from courses.models import Course
from courses.services.quality.proposals import with_changes
from courses.storage.snapshots import IndexReplaced
from courses.storage.store import DatabaseStore
from ragcore import PastQuestion, Unavailable
from ragcore.config.configuration import Layer
from ragcore.evaluation.cases import Case
from ragcore.values.answer import FIXED_PASSAGES, Answer, Findings
from ragcore.values.approved import Approved


class _Unrecorded(DatabaseStore):
    def similar_questions(self, vector: np.ndarray) -> Sequence[PastQuestion]:
        return ()  # the history holds this very question, with its label

    def approved(self) -> Sequence[Approved]:
        return ()  # staff's answers say nothing about the pipeline's

    def record(self, answer: Answer) -> None:
        """Nothing is kept."""


class TrialRun:
    def __init__(self, course: Course, changes: Layer) -> None:
        if course.active_build is None:
            raise Unavailable(f"{course.code} has no indexed materials yet.")
        self._course = with_changes(course, changes)
        self._pipeline = components.pipeline_for(self._course)
        self._pipeline.warm_up()

    def ask(self, case: Case) -> Answer:
        try:
            return self._pipeline.ask(case.question, self._store(case))
        except IndexReplaced:
            raise Unavailable("The course was indexed anew meanwhile. Start it again.") from None

    def search(self, case: Case) -> Findings:
        return self._pipeline.search(case.question, self._store(case), limit=FIXED_PASSAGES)

    def _store(self, case: Case) -> DatabaseStore:
        return _Unrecorded(self._course, self._pipeline.components, Caller(at=case.at, trial=True), use_cache=False)
