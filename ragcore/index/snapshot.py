"""An index on disk: an immutable corpus, and a folder for each retriever. All of it can be made again."""

import functools
import json
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol

import numpy as np
from filelock import FileLock

from ragcore.extension.contracts import IndexRequest, Retriever, SearchIndex
from ragcore.index.atomic_folders import Damaged, digest, file_checksum, sealing, verified
from ragcore.index.corpus import Corpus, Postings, Tokenised
from ragcore.index.course_view import CourseView
from ragcore.text import tokenizer
from ragcore.values.passages import Material, Passage

SNAPSHOT_FORMAT = 1  # raise it when the files or the tokenizer change; older snapshots are then rebuilt
_TOKENIZER = file_checksum(Path(tokenizer.__file__))  # terms are handed from build to build only while it is the same
_ARRAYS = ("offsets", "positions", "counts")


class Ledger(Protocol):
    """Remembers the indexes that retrievers make of one snapshot, to have them discarded when it is replaced."""

    def note(self, index_id: str, retriever: Retriever) -> None: ...

    def in_use(self) -> bool: ...


class Snapshot:
    def __init__(self, corpus: Corpus, folder: Path, ledger: Ledger) -> None:
        self.corpus, self.folder, self._ledger = corpus, folder, ledger
        self._searchers: dict[str, SearchIndex] = {}
        self._lock = threading.Lock()
        self._last_view: CourseView | None = None

    @classmethod
    def open(cls, folder: Path, model: str, make_corpus: Callable[[], Corpus], ledger: Ledger) -> "Snapshot":
        """Load the snapshot, first writing it if it is missing or damaged."""
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            try:
                return cls(_load(folder / "corpus", model), folder, ledger)
            except Damaged:
                corpus = make_corpus()
                _save(corpus, folder / "corpus", model)
                return cls(corpus, folder, ledger)

    def view(self, code: str, materials: Mapping[int, Material]) -> CourseView:
        """Most callers see the very same materials, and so share what a view has worked out."""
        view = self._last_view
        if view is None or view.materials is not materials or view.code != code:
            view = self._last_view = CourseView(code, self.corpus, materials)
        return view

    def searcher(self, retriever: Retriever) -> SearchIndex:
        """The retriever's index over this corpus, built now if it is new to this snapshot, or damaged."""
        key = digest([retriever.name, retriever.index_version, retriever.options.model_dump(mode="json")])[:16]
        with self._lock:
            if key not in self._searchers:
                self._searchers[key] = self._open_retriever(retriever, self.folder / f"retriever-{key}")
            return self._searchers[key]

    def _open_retriever(self, retriever: Retriever, folder: Path) -> SearchIndex:
        # A corpus that was made again may hold other passages, and positions only mean anything within one.
        description = {"retriever": retriever.name, "corpus": self._corpus_identity}
        index_id = digest([self.folder.name, folder.name, self._corpus_identity])[:32]
        if type(retriever).discard is not Retriever.discard:
            self._ledger.note(index_id, retriever)  # first, so that half an index is discarded too
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            try:
                current = verified(folder).get("corpus") == description["corpus"]
            except Damaged:
                current = False
            if not current:
                with sealing(folder, description) as draft:
                    retriever.build(IndexRequest(self.corpus, draft, index_id, self._ledger.in_use))
            return retriever.open(IndexRequest(self.corpus, folder, index_id, self._ledger.in_use))

    @functools.cached_property
    def _corpus_identity(self) -> str:
        return digest([SNAPSHOT_FORMAT, [passage.search_text for passage in self.corpus.passages]])


def mapped_file_stamp(folder: Path) -> tuple[int, int] | None:
    """An open snapshot still reads one file from disk, so it must be opened again when this changes."""
    try:
        status = (folder / "corpus" / "sentence_vectors.npy").stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def tokenised_in(folder: Path, language: str) -> Tokenised | None:
    """What a snapshot's successor need not tokenise again. None if it is of no use, or not on this machine."""
    folder = folder / "corpus"
    try:
        manifest = verified(folder)
        made_with = [manifest.get(key) for key in ("format", "tokenizer", "language")]
        if made_with != [SNAPSHOT_FORMAT, _TOKENIZER, language]:
            return None
        texts = json.loads((folder / "texts.json").read_text())
        return Tokenised(texts, _load_postings(folder, "terms"), _load_postings(folder, "words"))
    except (Damaged, OSError):
        return None


def _save(corpus: Corpus, folder: Path, model: str) -> None:
    description = {
        "format": SNAPSHOT_FORMAT,
        "model": model,
        "dimension": corpus.vectors.shape[1],
        "language": corpus.language,
        "tokenizer": _TOKENIZER,
    }
    with sealing(folder, description) as draft:
        rows = [[p.text, p.layout(), p.trail, p.kind, p.source] for p in corpus.passages]
        (draft / "passages.json").write_text(json.dumps(rows))
        (draft / "texts.json").write_text(json.dumps([passage.search_text for passage in corpus.passages]))
        for name in ("vectors", "sentence_vectors", "sentence_offsets"):
            np.save(draft / f"{name}.npy", getattr(corpus, name))
        for name, postings in (("terms", corpus.terms), ("words", corpus.words)):
            (draft / f"{name}.json").write_text(json.dumps(list(postings.rows)))
            np.savez(draft / f"{name}.npz", **{array: getattr(postings, array) for array in _ARRAYS})


def _load(folder: Path, model: str) -> Corpus:
    manifest = verified(folder)
    if (manifest.get("format"), manifest.get("model")) != (SNAPSHOT_FORMAT, model):
        raise Damaged(f"{folder} was made by another release or model")
    passages = [Passage.from_stored(*row) for row in json.loads((folder / "passages.json").read_text())]
    return Corpus(
        passages,
        np.load(folder / "vectors.npy"),
        manifest["language"],
        _load_postings(folder, "terms"),
        _load_postings(folder, "words"),
        np.asarray(np.load(folder / "sentence_vectors.npy", mmap_mode="r")),
        np.load(folder / "sentence_offsets.npy"),
    )


def _load_postings(folder: Path, name: str) -> Postings:
    rows = {word: row for row, word in enumerate(json.loads((folder / f"{name}.json").read_text()))}
    with np.load(folder / f"{name}.npz") as arrays:
        return Postings(rows, *(arrays[array] for array in _ARRAYS))
