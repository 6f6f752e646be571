import random

import numpy as np
import pytest
from rank_bm25 import BM25Okapi

from plugins.retrievers.bm25 import Bm25Retriever, positive_idf
from plugins.retrievers.hnsw import HnswRetriever
from ragcore import Corpus, IndexRequest, Locator, Passage, SearchRequest, Sentence, SentenceForm, terms

VOCABULARY = ["tree", "graph", "heap", "sort", "stack", "queue", "hash", "list", "node", "edge"]


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(0)
    texts = [" ".join(chance.choices(VOCABULARY, k=chance.randint(1, 12))) for _ in range(400)]
    vectors = np.random.default_rng(0).normal(size=(len(texts), 16))
    passages = [Passage(text, (Sentence(0, len(text), SentenceForm.PROSE, 0, Locator()),)) for text in texts]
    return Corpus.of(passages, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), "en")


def opened(retriever, corpus, folder):
    retriever.build(IndexRequest(corpus, folder))
    return retriever.open(IndexRequest(corpus, folder))


def test_sparse_scores_are_those_of_rank_bm25(corpus, tmp_path):
    documents = [terms(passage.text, "en") for passage in corpus.passages]
    reference = BM25Okapi(documents, k1=1.2, b=0.75)
    reference.idf = {term: positive_idf(len(documents), sum(term in d for d in documents)) for term in reference.idf}
    asked = terms("heap sort sort unknown", "en")
    request = SearchRequest("", asked, None, np.ones(len(corpus), dtype=bool), len(corpus))
    hits = dict(opened(Bm25Retriever(), corpus, tmp_path).search(request))
    assert [hits.get(position, 0) for position in range(len(corpus))] == pytest.approx(reference.get_scores(asked))


@pytest.mark.parametrize("every", [1, 3, 150])
def test_the_graph_finds_what_exact_search_does_under_a_filter(corpus, tmp_path, every):
    index = opened(HnswRetriever(HnswRetriever.Options(exact_below=0)), corpus, tmp_path)
    allowed, vector = np.arange(len(corpus)) % every == 0, corpus.vectors[7]
    exact = [position for position in np.argsort(-corpus.vectors @ vector) if allowed[position]][:10]
    assert [hit.position for hit in index.search(SearchRequest("", [], vector, allowed, 10))] == exact
