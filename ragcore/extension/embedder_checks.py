"""Calls an embedder and holds it to its contract."""

from collections.abc import Sequence

import numpy as np

from ragcore.errors import PluginFault
from ragcore.extension.contracts import Embedder, EmbedPassagesRequest, EmbedRequest
from ragcore.values.passages import Passage


def unit_vectors(embedder: Embedder, texts: Sequence[str], *, questions: bool = False) -> np.ndarray:
    return _unit_rows(embedder, embedder.embed(EmbedRequest(texts, questions)), [len(texts)])


def passage_vectors(embedder: Embedder, passages: Sequence[Passage]) -> list[np.ndarray]:
    """For each passage, its own vector and then, if the embedder gives them, one for each sentence."""
    results = list(embedder.embed_passages(EmbedPassagesRequest(passages)))
    if len(results) != len(passages):
        raise PluginFault(f"The embedder '{embedder.name}' did not return vectors for each passage.")
    return [_unit_rows(embedder, rows, [1, 1 + len(p.sentences)]) for p, rows in zip(passages, results, strict=True)]


def _unit_rows(embedder: Embedder, rows: object, counts: Sequence[int]) -> np.ndarray:
    vectors = np.asarray(rows, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) not in counts or not vectors.size or not np.isfinite(vectors).all():
        raise PluginFault(f"The embedder '{embedder.name}' did not return one finite vector for each text.")
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
