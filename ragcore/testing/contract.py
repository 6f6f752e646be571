"""What the contracts of all kinds share. pytest does not rewrite these assertions, so each has a message."""

import functools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np

from ragcore.config.components import Components
from ragcore.config.configuration import Configuration
from ragcore.errors import Unavailable
from ragcore.extension.component import Component, Kind, Setup
from ragcore.extension.registry import Registry, flaw_of
from ragcore.testing import samples
from ragcore.testing.bench import Bench, first_request
from ragcore.testing.samples import Materials

THREADS = 4
ROUNDS = 4


@functools.cache
def _installed() -> Components:
    return Components(Configuration.of(), Registry.discover(), Setup())


# Installed plugins are looked for only if the component under test builds on one.
_SETUP = Setup(_find=lambda *wanted: _installed().get(*wanted))


class Contract:
    component: ClassVar[type[Component]]
    options: ClassVar[Mapping[str, Any]] = {}
    _kind: ClassVar[Kind]

    def build(self) -> Any:
        """A new instance, warmed up. Override this to hand it a fake of a service that it calls."""
        component = self.component(self.component.Options.model_validate(self.options), _SETUP)
        component.warm_up()
        return component

    def test_it_can_be_registered(self) -> None:
        flaw = flaw_of(self._kind, self.component)
        assert not flaw, flaw

    def test_its_options_are_described_and_strict(self) -> None:
        options = self.component.Options
        assert options.model_config.get("extra") == "forbid", "its Options must refuse unknown keys"
        for name, field in options.model_fields.items():
            assert field.description, f"the option {name} needs a description, which staff read in the admin"


class PipelineContract(Contract):
    def ask(self, question: str, materials: Materials = samples.COURSE) -> dict[str, Any]:
        """The answer, with its trace, from a course of these texts by name. It fails if the component did."""
        return self._answer(Bench(materials, {self._kind: self._serving()}), question)

    def _serving(self) -> Any:
        return self.build()

    def _answer(self, bench: Bench, question: str) -> dict[str, Any]:
        try:
            answer = bench.ask(question)
        except Unavailable as error:
            raise AssertionError(f"{question!r} could not be answered: the log says why") from error
        errors = [step["error"] for step in answer["trace"] if "error" in step]
        assert not answer["degraded"], f"for {question!r}, {', '.join(answer['degraded'])} failed: {'; '.join(errors)}"
        return answer

    def test_it_keeps_its_contract_in_a_course(self) -> None:
        for question in samples.QUESTIONS:
            self.ask(question)

    def test_a_course_with_nothing_in_it(self) -> None:
        assert self.ask(samples.CLEAR, {})["status"] == "refused", "an empty course must refuse"

    def test_a_course_of_one_passage(self) -> None:
        self.ask(samples.OFF_TOPIC, samples.ONE_PASSAGE)
        assert self.ask(samples.CLEAR, samples.ONE_PASSAGE)["ranked"], "the only passage was not found"

    def test_non_latin_text(self) -> None:
        for question in samples.NON_LATIN_QUESTIONS.values():
            self.ask(question, samples.NON_LATIN)

    def test_hidden_materials_stay_hidden(self) -> None:
        answer = self._answer(Bench(samples.COURSE, {self._kind: self._serving()}, samples.HIDDEN), samples.CLEAR)
        assert "Z91" not in str(answer), "the answer holds text of a hidden material"


class StageContract(PipelineContract, ABC):
    deterministic: ClassVar[bool] = True  # False for one that may differ from call to call, as language models do

    def request(self, question: str, materials: Materials = samples.COURSE) -> Any:
        """What the component is given for this question, in a course of these texts by name."""
        return first_request(self._kind, question, materials)

    @abstractmethod
    def _result(self, component: Any, request: Any) -> Any:
        """Call the component, check what it returns, and give that in a form that `alike` can compare."""

    def test_several_threads_share_one_instance(self) -> None:
        component, requests = self.build(), [self.request(question) for question in samples.QUESTIONS]
        check_threads(lambda request: self._result(component, request), requests, self.deterministic)


def check_threads(call: Callable[[Any], Any], requests: Sequence[Any], deterministic: bool = True) -> None:
    alone = [call(request) for request in requests]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)  # or a short call would finish before the next thread starts
    try:
        with ThreadPoolExecutor(THREADS) as pool:
            together = list(pool.map(call, list(requests) * ROUNDS))
    finally:
        sys.setswitchinterval(interval)
    for expected, found in zip(alone * ROUNDS, together, strict=True):
        assert not deterministic or alike(expected, found), (
            f"a request gave {expected!r:.200} alone and {found!r:.200} among threads: keep no request's state on self"
        )


def alike(first: object, second: object) -> bool:
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.shape == second.shape and np.allclose(first, second, atol=1e-3)
    return first == second
