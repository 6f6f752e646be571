"""Runs the real pipeline on stand-ins, so that a component under test gets the very requests that it will in use."""

import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ragcore.extension.component import Component, Kind
from ragcore.extension.contracts import Hit, IndexRequest, Retriever, SearchIndex, SearchRequest
from ragcore.extension.hookspecs import hookimpl
from ragcore.extension.parser_contract import Match, Parser
from ragcore.extension.registry import Registry, hook_name
from ragcore.memory import MemoryCourse
from ragcore.scaffold.starters.embedder import StarterEmbedder
from ragcore.scaffold.starters.evidence_scorer import StarterEvidenceScorer
from ragcore.scaffold.starters.generator import StarterGenerator
from ragcore.scaffold.starters.matcher import StarterMatcher
from ragcore.scaffold.starters.query_scorer import StarterQueryScorer
from ragcore.scaffold.starters.ranker import StarterRanker
from ragcore.scaffold.starters.reranker import StarterReranker
from ragcore.scaffold.starters.router import StarterRouter
from ragcore.testing.samples import Materials
from ragcore.values.documents import Block, BlockKind, Document, SourceFile

# The reranker may read every candidate, and weak evidence still reaches the generator.
_SETTINGS = ["ranking.rerank_share=1", "verdict.caveat=0"]
_METHODS = {
    Kind.QUERY_SCORER: "score",
    Kind.ROUTER: "route",
    Kind.EMBEDDER: "embed",
    Kind.RETRIEVER: "open",
    Kind.RANKER: "final_order",
    Kind.RERANKER: "rerank",
    Kind.EVIDENCE_SCORER: "score",
    Kind.GENERATOR: "generate",
}


class _Paragraphs(Parser):
    name = "paragraphs"

    def match(self, source: SourceFile) -> Match:
        return Match.BY_CONTENT

    def parse(self, source: SourceFile) -> Document:
        paragraphs = source.path.read_text("utf-8").split("\n\n")
        return Document(tuple(map(self._block, paragraphs)))

    def _block(self, text: str) -> Block:
        return (
            Block(BlockKind.HEADING, text[2:], level=1) if text.startswith("# ") else Block(BlockKind.PARAGRAPH, text)
        )


class _Exact(Retriever):
    name = "exact"

    def open(self, request: IndexRequest) -> SearchIndex:
        return _ExactIndex(request.corpus.vectors)


@dataclass(frozen=True, eq=False)
class _ExactIndex:
    vectors: np.ndarray

    def search(self, request: SearchRequest) -> list[Hit]:
        scores = np.zeros(len(self.vectors)) if request.vector is None else self.vectors @ request.vector
        order = [position for position in np.argsort(-scores, kind="stable") if request.allowed[position]]
        return [Hit(int(position), float(scores[position])) for position in order[: request.limit]]


_STAND_INS: dict[Kind, type[Component]] = {
    Kind.MATCHER: StarterMatcher,
    Kind.QUERY_SCORER: StarterQueryScorer,
    Kind.ROUTER: StarterRouter,
    Kind.EMBEDDER: StarterEmbedder,
    Kind.RETRIEVER: _Exact,
    Kind.RANKER: StarterRanker,
    Kind.RERANKER: StarterReranker,
    Kind.EVIDENCE_SCORER: StarterEvidenceScorer,
    Kind.GENERATOR: StarterGenerator,
    Kind.PARSER: _Paragraphs,
}


class _BareCourse(MemoryCourse):
    """Without the installed plugins, of which one may be the very component under test."""

    def _registry(self) -> Registry:
        return Registry()


@dataclass
class Bench:
    """A course that is served by these components, and by a stand-in for each other kind."""

    materials: Materials
    components: Mapping[Kind, Component] = field(default_factory=dict)
    hidden: Materials = field(default_factory=dict)

    def ask(self, question: str) -> dict[str, Any]:
        classes = _STAND_INS | {kind: _class_of(component) for kind, component in self.components.items()}
        choices = [f"{kind}={component.name}" for kind, component in classes.items() if kind is not Kind.PARSER]
        course = _BareCourse(settings=[*_SETTINGS, *choices], plugins=[plugin_with(classes)])
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "material"
            for name, text in {**self.hidden, **self.materials}.items():
                path.write_text(text, "utf-8")
                course.add(path, name=name, hidden=name in self.hidden)
        return course.ask(question, explain=True)


def first_request(kind: Kind, question: str, materials: Materials, hidden: Materials | None = None) -> Any:
    """What a component of this kind is given for the question. For a retriever, that is its IndexRequest."""
    stand_in, seen = _STAND_INS[kind](), []
    method = getattr(stand_in, _METHODS[kind])

    def recording(request: object) -> object:
        seen.append(request)
        return method(request)

    setattr(stand_in, _METHODS[kind], recording)
    Bench(materials, {kind: stand_in}, hidden or {}).ask(question)
    if not seen:
        raise LookupError(f"No {kind} is called for {question!r} on these materials.")
    return seen[0]


def plugin_with(components: Mapping[Kind, type[Component]]) -> object:
    def hook(component: type[Component]) -> object:
        return hookimpl(lambda: [component])

    return SimpleNamespace(**{hook_name(kind): hook(component) for kind, component in components.items()})


def _class_of(component: Component) -> type[Component]:
    """The registry holds classes. Calling this one gives the instance that the test has built."""
    return type(type(component).__name__, (type(component),), {"__new__": lambda *arguments: component})
