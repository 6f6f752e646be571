from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ragcore import Hit, IndexRequest, Options, Retriever, SearchIndex, SearchRequest, terms


class Bm25sOptions(Options):
    method: Literal["lucene", "atire", "robertson"] = Field("lucene", description="The variant of BM25.")
    k1: float = Field(1.2, gt=0, le=10, description="How much a repeated word keeps adding.")
    b: float = Field(0.75, ge=0, le=1, description="How much long passages are marked down.")


class Bm25sRetriever(Retriever):
    """Lexical search with bm25s."""

    name = "bm25s"
    Options = Bm25sOptions

    def build(self, request: IndexRequest) -> None:
        import bm25s  # here, because every askcourse command imports the plugin

        # askcourse's terms keep C++ and Devanagari whole, and are what a request brings.
        documents = [terms(passage.search_text, request.corpus.language) for passage in request.corpus.passages]
        if any(documents):  # bm25s cannot index nothing
            model = bm25s.BM25(method=self.options.method, k1=self.options.k1, b=self.options.b)
            model.index(documents, show_progress=False)
            model.save(request.folder, show_progress=False)

    def open(self, request: IndexRequest) -> SearchIndex:
        import bm25s

        saved = (request.folder / "params.index.json").exists()
        return Bm25sIndex(bm25s.BM25.load(request.folder, show_progress=False) if saved else None)


@dataclass(frozen=True)
class Bm25sIndex:
    model: Any

    def search(self, request: SearchRequest) -> list[Hit]:
        if self.model is None or not request.terms:
            return []
        scores = self.model.get_scores(list(request.terms))
        # bm25s's own mask only zeroes the scores of hidden passages, and still returns them.
        matching = np.flatnonzero(request.allowed & (scores > 0))
        best = matching[np.argsort(-scores[matching], kind="stable")[: request.limit]]
        return [Hit(int(position), float(scores[position])) for position in best]
