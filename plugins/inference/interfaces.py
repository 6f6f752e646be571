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
    evidence: np.ndarray | None = None  # in its place, from a course model: each token's log-odds of being the answer


class PairScorer(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]]) -> list[PairScore]: ...


def pair_score(encoding: Encoding, logits: np.ndarray, by_token: np.ndarray) -> PairScore:
    """`by_token` is a score for each token, or attention: a row for each that looks, a column for each looked at."""
    sides = encoding.sequence_ids
    first, second = (np.flatnonzero([sequence == side for sequence in sides]) for side in (0, 1))
    ends = np.array(encoding.offsets)[second, 1]
    if by_token.ndim == 1:
        return PairScore(logits, ends, np.zeros(len(ends)), by_token[second])
    return PairScore(logits, ends, by_token[first].sum(axis=0)[second] / max(1, len(first)))


class Entailer(Protocol):
    def entails(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each pair, the chance that the second text follows from the first."""

    def knows(self, word: str) -> bool:
        """Whether the word is common enough to be one token."""


def chance_of(label: int, logits: np.ndarray) -> float:
    return float(1 / np.exp(logits - logits[label]).sum())


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)).astype(np.float32)
