"""What the ONNX and the PyTorch form of a model both offer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding


class Encoder(Protocol):
    max_tokens: int

    def count_tokens(self, text: str) -> int: ...

    def encode(self, texts: Sequence[str], *, questions: bool) -> np.ndarray:
        """One unit vector a row."""


class PairScorer(Protocol):
    def logits(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """One row of raw logits a pair."""


class Span(NamedTuple):
    """A reader's best answer, in characters of the text, and its lead over "no answer"."""

    start: int
    end: int
    margin: float


class SpanReader(Protocol):
    def read(self, question: str, texts: Sequence[str]) -> list[Span]: ...


LONGEST_SPAN_TOKENS = 40
NO_SPAN = Span(0, 0, -20.0)


def best_span(encoding: Encoding, logits: np.ndarray) -> Span:
    """Decode a reader's start and end logits, one row a token. The first token stands for "no answer"."""
    inside = np.flatnonzero([sequence == 1 for sequence in encoding.sequence_ids])
    if not inside.size:
        return NO_SPAN
    scores = logits[inside, 0][:, None] + logits[inside, 1][None, :]
    allowed = np.triu(np.tril(np.ones(scores.shape, dtype=bool), LONGEST_SPAN_TOKENS))
    first, last = np.unravel_index(np.where(allowed, scores, -np.inf).argmax(), scores.shape)
    margin = float(scores[first, last] - logits[0].sum())
    return Span(encoding.offsets[inside[first]][0], encoding.offsets[inside[last]][1], margin)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)
