"""The courses of a question set, indexed in memory and asked through the real pipeline."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

from ragcore import (
    Action,
    Candidate,
    InvalidInput,
    MemoryCourse,
    Passage,
    Query,
    Ranker,
    RankRequest,
    Route,
    Setup,
    hookimpl,
)
from ragcore.config.components import Components
from ragcore.config.configuration import Configuration, with_settings
from ragcore.errors import Unavailable
from ragcore.memory import MemoryStore
from ragcore.pipeline import Pipeline
from ragcore.run import Prices, Run
from ragcore.stages.admit import admit
from ragcore.stages.retrieve import retrieve
from ragcore.stages.understand import understand
from ragcore.values.answer import Answer
from ragcore.values.trace import Trace

Models = Mapping[str, Mapping[str, str]]  # as in ASKCOURSE_MODELS


class UnfittedRanker(Ranker):
    """Orders by round weights, so that nothing learnt depends on an earlier run's."""

    name = "unfitted"

    def first_order(self, request: RankRequest) -> list[float]:
        return [10 * found.closest + 5 * found.coverage + 2 * found.fused for found in request.candidates]

    @staticmethod
    @hookimpl
    def register_rankers() -> list[type[Ranker]]:
        return [UnfittedRanker]


class IndexedCourse(MemoryCourse):
    def __init__(self, folder: Path, language: str, models: Models, settings: Sequence[str] = ()) -> None:
        super().__init__(folder.name, language, plugins=[UnfittedRanker])
        self._models, self._settings = models, settings
        self._configure(["ranker=unfitted"])
        self._read(folder)

    def _read(self, folder: Path) -> None:
        for path in sorted(folder.rglob("[!.]*.*")):
            self.add(path, name=path.relative_to(folder).as_posix())

    def _configure(self, settings: Sequence[str]) -> None:
        registry, language = self._components.registry, self._components.setup.language
        configuration = Configuration.of(with_settings({}, [*self._settings, *settings], registry))
        self._components = Components(configuration, registry, Setup(language, self._models))

    def configured(self, *settings: str) -> "IndexedCourse":
        """The same index under other settings, with components that read their weights anew."""
        self._open()
        other = copy.copy(self)
        other._configure(settings)
        return other

    @property
    def components(self) -> Components:
        return self._components

    @property
    def passages(self) -> Sequence[Passage]:
        return [passage for held in self._held.values() for passage in held.passages]

    def found(self, question: str, limit: int) -> tuple[Query, list[Candidate]]:
        """What the first stage finds, best first."""
        course, run = self._open(), Run(self._components, Prices(), Trace())
        if course is None:
            raise InvalidInput(f"The course {self.code} has no materials.")
        admitted = admit(run, question, None)
        query = understand(run, admitted.text, course)
        found = retrieve(run, admitted, query, Route(Action.STANDARD, "", limit), course, course.view.visible)
        _check(run.trace)
        return query, found

    def answer(self, question: str) -> Answer:
        answer = Pipeline(self._components).ask(question, MemoryStore(self._open(), self._wallet))
        _check(answer.trace)
        return answer


def _check(trace: Trace) -> None:
    for part, why in trace.failures.items():
        raise Unavailable(f"The {part} failed, so nothing can be learnt from the result: {why}")
