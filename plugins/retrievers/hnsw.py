"""Vector search through an hnswlib graph, or exactly when few passages are allowed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

import ragcore
from plugins.retrievers.best import best_hits
from ragcore import Hit, IndexRequest, Retriever, SearchRequest, Unavailable

GRAPH_FILE = "graph.bin"
BUILD_BREADTH = 128


class HnswRetriever(Retriever):
    name = "hnsw"

    class Options(ragcore.Options):
        exact_below: int = Field(10_000, ge=0, description="Search exactly when fewer passages than this are allowed.")
        links: int = Field(16, ge=4, le=128, description="Links for each passage in the graph.")
        breadth: int = Field(256, ge=10, le=2000, description="Passages kept in view while searching the graph.")

    def build(self, request: IndexRequest) -> None:
        vectors = request.corpus.vectors
        if len(vectors) < max(1, self.options.exact_below):
            return
        graph = _new_graph(vectors)
        graph.init_index(len(vectors), M=self.options.links, ef_construction=BUILD_BREADTH)
        graph.add_items(vectors)
        graph.save_index(str(request.folder / GRAPH_FILE))
        try:
            self.open(request)  # hnswlib ignores errors while it writes, but notices a cut-off file when it reads
        except RuntimeError as error:
            raise OSError("the vector index was cut off, as happens on a full disk") from error

    def open(self, request: IndexRequest) -> "VectorIndex":
        graph, path = None, request.folder / GRAPH_FILE
        if path.exists():
            graph = _new_graph(request.corpus.vectors)
            graph.load_index(str(path))
            graph.set_ef(self.options.breadth)
        return VectorIndex(request.corpus.vectors, graph, self.options.exact_below)


def _new_graph(vectors: np.ndarray) -> Any:
    import hnswlib

    return hnswlib.Index(space="ip", dim=vectors.shape[1])


@dataclass(frozen=True, eq=False)
class VectorIndex:
    vectors: np.ndarray
    graph: Any
    exact_below: int

    def search(self, request: SearchRequest) -> list[Hit]:
        if request.vector is None:
            raise Unavailable("the question has no vector")
        positions = np.flatnonzero(request.allowed)
        if self.graph is not None and len(positions) >= max(1, self.exact_below):
            everything = len(positions) == len(self.vectors)
            try:
                labels, distances = self.graph.knn_query(
                    request.vector,
                    k=min(request.limit, len(positions)),
                    num_threads=1,
                    filter=None if everything else request.allowed.item,
                )
                return best_hits(labels[0], 1 - distances[0], request.limit)
            except RuntimeError:  # the walk met fewer than k allowed passages
                pass
        # Copying the allowed rows costs more than multiplying all of them, unless they are few.
        few = len(positions) < len(self.vectors) / 4
        # einsum, because a BLAS product would wake threads that then compete with the models'.
        scores = np.einsum("ij,j->i", self.vectors[positions] if few else self.vectors, request.vector)
        return best_hits(positions, scores if few else scores[positions], request.limit)
