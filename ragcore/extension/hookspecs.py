"""The pluggy hooks. A registration hook returns component classes, each with a `name`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pluggy

from ragcore.extension.component import Component

API_VERSION = 1
PROJECT = "askcourse"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)

Components = Iterable[type[Component]] | None


@hookspec
def register_matchers() -> Components:
    """Subclasses of Matcher."""


@hookspec
def register_query_scorers() -> Components:
    """Subclasses of QueryScorer."""


@hookspec
def register_routers() -> Components:
    """Subclasses of Router."""


@hookspec
def register_embedders() -> Components:
    """Subclasses of Embedder."""


@hookspec
def register_retrievers() -> Components:
    """Subclasses of Retriever."""


@hookspec
def register_rankers() -> Components:
    """Subclasses of Ranker."""


@hookspec
def register_rerankers() -> Components:
    """Subclasses of Reranker."""


@hookspec
def register_evidence_scorers() -> Components:
    """Subclasses of EvidenceScorer."""


@hookspec
def register_generators() -> Components:
    """Subclasses of Generator."""


@hookspec
def register_parsers() -> Components:
    """Subclasses of Parser."""


@hookspec
def register_sources() -> Components:
    """Subclasses of Source."""


@hookspec
def outcome_recorded(course: str, answer: Mapping[str, Any]) -> None:
    """Called once a question's outcome is stored, with the course's code and the answer as REST gives it."""
