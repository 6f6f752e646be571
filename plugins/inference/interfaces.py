"""What the ONNX and the PyTorch form of a model both offer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Encoding

Spans = Sequence[tuple[int, int]]


class Encoder(Protocol):
    max_tokens: int

    def count_tokens(self, text: str) -> int: ...

    def encode(self, texts: Sequence[str], *, questions: bool) -> np.ndarray:
        """One unit vector a row."""

    def encode_parts(self, texts: Sequence[str], spans: Sequence[Spans]) -> list[np.ndarray]:
        """For each passage, its own vector and then one for each span of characters in it."""


def with_parts(vector: np.ndarray, tokens: np.ndarray, ends: Sequence[int], spans: Spans) -> np.ndarray:
    """Pools the vectors of the tokens that end in each span, so that a part costs no further run of the model."""
    if tokens.shape[1] != len(vector):  # the model projects after pooling, so its tokens lie in another space
        return unit_rows(vector[None])
    at = np.asarray(ends)
    return unit_rows(np.vstack([vector, *(tokens[(start < at) & (at <= end)].sum(axis=0) for start, end in spans)]))


class PairScore(NamedTuple):
    logits: np.ndarray
    ends: np.ndarray  # where each token of the second text ends, in characters
    attention: np.ndarray  # that the first text pays to each of those tokens


class PairScorer(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]]) -> list[PairScore]: ...


def pair_score(encoding: Encoding, logits: np.ndarray, attention: np.ndarray) -> PairScore:
    """`attention` has a row for each token that looks, and a column for each that is looked at."""
    sides = encoding.sequence_ids
    first, second = (np.flatnonzero([sequence == side for sequence in sides]) for side in (0, 1))
    paid = attention[first].sum(axis=0)[second] / max(1, len(first))
    return PairScore(logits, np.array(encoding.offsets)[second, 1], paid)


class Entailer(Protocol):
    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each pair, the chance that the second text follows from the first."""

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""


def chance_of(label: int, logits: np.ndarray) -> float:
    return float(1 / np.exp(logits - logits[label]).sum())


class Span(NamedTuple):
    """A reader's best answer, in characters of the text, and its lead over "no answer"."""

    start: int
    end: int
    margin: float


class SpanReader(Protocol):
    def read(self, question: str, text: str) -> Span: ...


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
