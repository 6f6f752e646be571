"""Times Haystack's usual hybrid pipeline, with the same two models, and prints the figures as JSON.

python -m tests.benchmarks.haystack_peer < {"questions": [[FOLDER, QUESTION], …]}

It imports nothing of askcourse, so it can run in an environment of its own.
"""

import json
import logging
import os
import sys
import time
from pathlib import Path


def measure(questions):
    from haystack.components import converters, joiners, preprocessors
    from haystack.components.retrievers import in_memory
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack.document_stores.types import DuplicatePolicy
    from haystack_integrations.components.embedders import sentence_transformers as embedders
    from haystack_integrations.components.rankers import sentence_transformers as rankers

    embedding = {"model": "sentence-transformers/all-MiniLM-L6-v2", "progress_bar": False}
    of_passages = embedders.SentenceTransformersDocumentEmbedder(**embedding)
    of_questions = embedders.SentenceTransformersTextEmbedder(**embedding)
    ranker = rankers.SentenceTransformersSimilarityRanker(model="cross-encoder/ms-marco-MiniLM-L6-v2", top_k=6)
    splitter = preprocessors.DocumentSplitter(split_length=140, split_overlap=20)
    joiner = joiners.DocumentJoiner("reciprocal_rank_fusion")
    for model in (of_passages, of_questions, ranker):
        model.warm_up()

    searchers, started = {}, time.perf_counter()
    for folder in dict(questions):
        read = []
        for file in sorted(Path(folder).iterdir()):
            converter = converters.PyPDFToDocument if file.suffix == ".pdf" else converters.TextFileToDocument
            read += converter().run(sources=[file])["documents"]
        store = InMemoryDocumentStore(embedding_similarity_function="cosine")
        store.write_documents(of_passages.run(splitter.run(read)["documents"])["documents"], DuplicatePolicy.SKIP)
        searchers[folder] = in_memory.InMemoryEmbeddingRetriever(store), in_memory.InMemoryBM25Retriever(store)
    indexing, times = time.perf_counter() - started, []

    for folder, question in questions:
        (by_vector, by_words), started = searchers[folder], time.perf_counter()
        results = by_vector.run(of_questions.run(question)["embedding"]), by_words.run(question)
        ranker.run(query=question, documents=joiner.run([result["documents"] for result in results])["documents"])
        times.append((time.perf_counter() - started) * 1000)
    return {"indexing_seconds": indexing, "question_ms": times}


if __name__ == "__main__":
    os.environ.update(HAYSTACK_TELEMETRY_ENABLED="False", HF_HUB_DISABLE_PROGRESS_BARS="1")
    logging.disable(logging.WARNING)
    print(json.dumps(measure(json.load(sys.stdin)["questions"])))
