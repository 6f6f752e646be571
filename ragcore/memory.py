"""A course kept in memory, for use as a library: no Django, no database, no cache."""

import shutil
import tempfile
import threading
import uuid
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from ragcore.config.components import Components
from ragcore.config.configuration import Configuration, with_settings
from ragcore.errors import InvalidInput
from ragcore.extension.component import Kind, Setup
from ragcore.extension.contracts import DiscardRequest, Retriever
from ragcore.extension.embedder_checks import passage_vectors
from ragcore.extension.registry import Registry
from ragcore.index.chunking import Chunker
from ragcore.index.corpus import Corpus
from ragcore.index.course_view import CourseView
from ragcore.index.snapshot import Snapshot
from ragcore.ingest.reading import read_document
from ragcore.llm.providers import Providers, parse_providers
from ragcore.llm.wallet import MemoryWallet
from ragcore.pipeline import Pipeline
from ragcore.ports import OpenCourse
from ragcore.values.answer import Answer
from ragcore.values.approved import Approved
from ragcore.values.documents import SourceFile
from ragcore.values.passages import Material, Passage
from ragcore.values.query import PastQuestion


@dataclass(frozen=True, eq=False)
class _Held:
    material: Material
    passages: Sequence[Passage]
    vectors: Sequence[np.ndarray]
    hidden: bool


class MemoryCourse:
    """`settings` are as for the `configure` command, such as ["reranker=mine"].

    `providers` are as in ASKCOURSE_PROVIDERS, such as ["own.url=…", "own.model=…"]. `plugins` are modules or objects
    with hooks, to use beside the installed ones.
    """

    def __init__(
        self,
        code: str = "course",
        language: str = "en",
        *,
        settings: Iterable[str] = (),
        plugins: Iterable[object] = (),
        providers: Iterable[str] = (),
    ) -> None:
        self.code = code
        registry = self._registry()
        for plugin in plugins:
            registry.add(plugin, getattr(plugin, "__name__", type(plugin).__name__))
        configuration = Configuration.of(with_settings({}, settings, registry))
        self._components = Components(configuration, registry, Setup(language))
        self._pipeline = Pipeline(self._components, providers=Providers(parse_providers(providers)))
        self._wallet = MemoryWallet()
        self._held: dict[str, _Held] = {}
        self._opened: OpenCourse | None = None
        self._folder = tempfile.mkdtemp(prefix="askcourse-")
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._lock = threading.Lock()

    def _registry(self) -> Registry:
        return Registry.discover()

    def add(
        self,
        path: str | Path,
        *,
        name: str = "",
        metadata: Mapping[str, Any] | None = None,
        hidden: bool = False,
        updated_at: datetime | None = None,
        released_at: datetime | None = None,
    ) -> None:
        """Read a file, replacing any material of the same name. A hidden one is indexed but never shown.

        The dates are only passed on to components, and hide nothing. `updated_at` is now unless it is given.
        """
        if any(date and date.utcoffset() is None for date in (updated_at, released_at)):
            raise InvalidInput("A material's dates need a time zone, such as tzinfo=datetime.UTC.")
        updated_at = updated_at or datetime.now(UTC)
        components, name = self._components, name or Path(path).name
        language, sizes = components.setup.language, components.configuration.stages.chunking
        parsers = [components.build(Kind.PARSER, entry.name) for entry in components.registry.components(Kind.PARSER)]
        document = read_document(SourceFile(Path(path), name, language), parsers)
        embedder = components.get(Kind.EMBEDDER)
        chunker = Chunker(language, sizes.target, sizes.longest, embedder.max_tokens, embedder.count_tokens)
        passages = chunker.passages(document)
        vectors = passage_vectors(embedder, passages)
        with self._lock:
            source = 1 + max((held.material.id for held in self._held.values()), default=0)
            material = Material(source, name, document.title, dict(metadata or {}), updated_at, released_at)
            self._held[name] = _Held(material, [replace(p, source=source) for p in passages], vectors, hidden)
            self._opened = None

    def ask(self, question: str, *, filters: Mapping[str, Any] | None = None, explain: bool = False) -> dict[str, Any]:
        """The answer, with the fields that the REST API gives."""
        return self._pipeline.ask(question, MemoryStore(self._open(), self._wallet), filters).as_dict(explain=explain)

    def search(self, question: str, *, filters: Mapping[str, Any] | None = None, limit: int = 5) -> dict[str, Any]:
        return self._pipeline.search(question, MemoryStore(self._open(), self._wallet), filters, limit).as_dict()

    def _open(self) -> OpenCourse | None:
        with self._lock:
            everything = list(self._held.values())
            visible = {held.material.id: held.material for held in everything if not held.hidden}
            if visible and self._opened is None:
                passages = [passage for held in everything for passage in held.passages]
                vectors = [rows for held in everything for rows in held.vectors]
                corpus = Corpus.of(passages, vectors, self._components.setup.language)
                ledger = _Ledger()
                snapshot = Snapshot(corpus, Path(self._folder, uuid.uuid4().hex), ledger)
                weakref.finalize(snapshot, ledger.discard)  # once the last question has done with it
                view = CourseView(self.code, corpus, visible)
                self._opened = OpenCourse(view, snapshot, self._components.get(Kind.EMBEDDER))
            return self._opened


class _Ledger:
    def __init__(self) -> None:
        self._retrievers: dict[str, Retriever] = {}
        self._in_use = True

    def note(self, index_id: str, retriever: Retriever) -> None:
        self._retrievers[index_id] = retriever

    def in_use(self) -> bool:
        return self._in_use

    def discard(self) -> None:
        self._in_use = False
        for index_id, retriever in self._retrievers.items():
            retriever.discard(DiscardRequest(index_id))


@dataclass(frozen=True)
class MemoryStore:
    course: OpenCourse | None
    wallet: MemoryWallet
    fingerprint = ""
    cache = None

    @property
    def now(self) -> datetime:
        return datetime.now().astimezone()

    def earlier_questions(self, most: int) -> Sequence[str]:
        return ()

    def earlier_quotes(self, most: int) -> Sequence[str]:
        return ()

    def approved(self) -> Sequence[Approved]:
        return ()

    def open(self) -> OpenCourse | None:
        return self.course

    def similar_questions(self, vector: np.ndarray) -> Sequence[PastQuestion]:
        return ()

    def record(self, answer: Answer) -> None:
        """Nothing is kept between questions."""
