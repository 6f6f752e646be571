"""Lexical search. rank-bm25 visits every passage for each term, so its weights are kept as a sparse matrix."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from pydantic import Field
from rank_bm25 import BM25Okapi

import ragcore
from plugins.retrievers.best import best_hits
from ragcore import Corpus, Hit, IndexRequest, Retriever, SearchRequest

WEIGHTS_FILE = "weights.npy"


def positive_idf(passages: int, holding: int) -> float:
    """Okapi's own IDF is zero or negative for a match in a course of one or two passages."""
    return math.log(1 + (passages - holding + 0.5) / (holding + 0.5))


def _documents(corpus: Corpus) -> list[list[int]]:
    """Each passage's terms, as numbers. They come from the corpus's matrix, so nothing is tokenised again."""
    postings = corpus.terms
    rows = np.repeat(np.arange(len(postings.rows)), np.diff(postings.offsets))
    tokens, positions = np.repeat(rows, postings.counts), np.repeat(postings.positions, postings.counts)
    ends = np.cumsum(np.bincount(positions, minlength=len(corpus)))
    return [own.tolist() for own in np.split(tokens[np.argsort(positions, kind="stable")], ends[:-1])]


class Bm25Retriever(Retriever):
    name = "bm25"

    class Options(ragcore.Options):
        k1: float = Field(1.2, gt=0, le=10, description="How much a repeated word keeps adding.")
        b: float = Field(0.75, ge=0, le=1, description="How much long passages are marked down.")

    def build(self, request: IndexRequest) -> None:
        corpus, postings = request.corpus, request.corpus.terms
        weights = np.zeros(len(postings.counts), dtype=np.float32)
        if weights.size:
            model = BM25Okapi(_documents(corpus), k1=self.options.k1, b=self.options.b)
            damping = model.k1 * (1 - model.b + model.b * np.array(model.doc_len) / model.avgdl)
            weights[:] = postings.counts * (model.k1 + 1) / (postings.counts + damping[postings.positions])
        np.save(request.folder / WEIGHTS_FILE, weights)

    def open(self, request: IndexRequest) -> "Bm25Index":
        return Bm25Index(request.corpus, np.load(request.folder / WEIGHTS_FILE))


@dataclass(frozen=True, eq=False)
class Bm25Index:
    corpus: Corpus
    weights: np.ndarray  # one for each cell of the corpus's term matrix

    def search(self, request: SearchRequest) -> list[Hit]:
        postings, passages = self.corpus.terms, int(request.allowed.sum())
        scores = np.zeros(len(self.corpus))
        for term, repeats in Counter(request.terms).items():
            cells = postings.cells_of(term)
            allowed = request.allowed[postings.positions[cells]]
            # IDF is taken over the allowed passages, so that a score tells nothing of the words in hidden ones.
            idf = positive_idf(passages, int(allowed.sum()))
            scores[postings.positions[cells][allowed]] += repeats * idf * self.weights[cells][allowed]
        matching = np.flatnonzero(scores)
        return best_hits(matching, scores[matching], request.limit)
