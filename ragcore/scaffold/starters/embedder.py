"""An embedder turns texts into vectors that are close when the texts are on the same subject."""

import zlib

import numpy as np
from pydantic import Field

from ragcore import Embedder, EmbedRequest, Options, terms


class StarterOptions(Options):
    dimensions: int = Field(1024, ge=16, le=8192, description="The length of a vector.")


class StarterEmbedder(Embedder):
    """Hashes each term to a place in the vector, so it knows no synonyms."""

    name = "starter"
    Options = StarterOptions

    def embed(self, request: EmbedRequest) -> np.ndarray:
        vectors = np.zeros((len(request.texts), self.options.dimensions), dtype=np.float32)
        for vector, text in zip(vectors, request.texts, strict=True):
            for term in terms(text, self.setup.language):
                # Python's own hash() differs from one process to the next.
                vector[zlib.crc32(term.encode()) % len(vector)] += 1
        return np.log1p(vectors)
