"""An embedder and a reranker that need no model, so that a test can start many processes."""

import os
import sys
import time
import zlib
from pathlib import Path

import numpy as np

import ragcore

if "qcluster" in sys.argv:  # so that no test waits ten seconds for a dead build to be found, or for a reconnection
    from django_q import pusher

    from courses.worker import broker

    broker.ROUND_SECONDS = 1
    pusher.sleep = lambda seconds: time.sleep(min(seconds, 1))


class Hashed(ragcore.Embedder):
    name = "hashed"

    class Options(ragcore.Options):
        size: int = 384

    def embed(self, request):
        vectors = np.full((len(request.texts), self.options.size), 1e-3)
        for row, text in enumerate(request.texts):
            for term in ragcore.terms(text, "en"):
                vectors[row, zlib.crc32(term.encode()) % self.options.size] += 1
        return vectors

    def embed_passages(self, request):
        """While the file that TEST_GATE names exists, a build waits here, and writes its process id into it."""
        if (gate := Path(os.environ.get("TEST_GATE", ""))).is_file():
            gate.write_text(str(os.getpid()))
            while gate.exists():
                time.sleep(0.05)
        texts = ([p.search_text, *map(p.sentence_text, range(len(p.sentences)))] for p in request.passages)
        return [self.embed(ragcore.EmbedRequest(own)) for own in texts]


class Overlap(ragcore.Reranker):
    name = "overlap"

    def rerank(self, request):
        asked = set(ragcore.terms(request.question, "en"))
        found = (set(ragcore.terms(candidate.passage.search_text, "en")) for candidate in request.candidates)
        return [len(asked & terms) / max(1, len(asked)) for terms in found]


@ragcore.hookimpl
def register_embedders():
    return [Hashed]


@ragcore.hookimpl
def register_rerankers():
    return [Overlap]
