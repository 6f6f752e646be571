"""Calls an embedder and holds it to its contract."""

from collections.abc import Sequence

import numpy as np

from ragcore.contracts import Embedder, EmbedRequest
from ragcore.errors import PluginFault


def unit_vectors(embedder: Embedder, texts: Sequence[str], *, questions: bool = False) -> np.ndarray:
    vectors = np.asarray(embedder.embed(EmbedRequest(texts, questions)), dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise PluginFault(f"The embedder '{embedder.name}' did not return one finite vector for each text.")
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
