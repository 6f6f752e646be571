"""What every component has in common: a name, typed options and the operator's set-up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict

from ragcore.errors import ConfigurationError


class Kind(StrEnum):
    QUERY_SCORER = "query_scorer"
    ROUTER = "router"
    EMBEDDER = "embedder"
    RETRIEVER = "retriever"
    RANKER = "ranker"
    RERANKER = "reranker"
    EVIDENCE_SCORER = "evidence_scorer"
    GENERATOR = "generator"
    PARSER = "parser"
    SOURCE = "source"
    MATCHER = "matcher"


class Options(BaseModel):
    """Subclass this inside a component to declare its options. Unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Setup:
    """The course's language, and the settings that only an operator may change."""

    language: str = "en"  # ISO 639-1, or "mul" for a mixed course
    models: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # role -> label -> model name or folder
    device: str = "onnx"  # or a torch device, such as "cuda"
    fingerprints: Mapping[str, str] = field(default_factory=dict)  # by name, of the models that made the index
    _find: Callable[..., Any] | None = field(default=None, compare=False, repr=False)

    def component(self, kind: str, name: str, /, **options: Any) -> Any:
        """Another installed component, warm and shared. `options` lie over those that the course gives it."""
        if self._find is None:
            raise ConfigurationError(f"Only a component that askcourse has built can reach the {kind} '{name}'.")
        return self._find(Kind(kind), name, options)


class Model(Protocol):
    """A model that a component runs, known by its contents."""

    @property
    def role(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """Changes with its results, and is the same on any machine. Empty while its files are unknown."""

    @property
    def is_ready(self) -> bool:
        """Whether it can be loaded without a download or a conversion."""

    def prepare(self) -> None:
        """Make it ready, or raise Unavailable."""


class Component:
    """Building one must be cheap: load models in `warm_up`. One instance serves many threads."""

    name: ClassVar[str]
    Options: ClassVar[type[Options]] = Options
    builds_on: ClassVar[Sequence[tuple[str, str]]] = ()  # kinds and names, whose models then count as this one's

    def __init__(self, options: Any = None, setup: Setup | None = None) -> None:
        self.options: Any = options if options is not None else self.Options()
        self.setup = setup or Setup()

    def warm_up(self) -> None:
        """Load whatever is slow to load. Called before the first use, and perhaps again."""

    def models_used(self) -> Sequence[Model]:
        """Cached answers and calibrations follow their fingerprints. It is called often, and must load nothing."""
        return ()

    def fitted_to(self) -> Mapping[str, str]:
        """By role, the fingerprints of the models that this component's weights were fitted with."""
        return {}
