"""Runs BERT models for training, on batches of texts of like length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Encoding

BATCH_TOKENS = 1500  # so that a batch fits the CPU's cache
PADDING_STEP = 8  # few distinct shapes, since the CPU's kernels are compiled for each


@dataclass(frozen=True)
class Batch:
    indexes: list[int]
    states: torch.Tensor
    mask: torch.Tensor  # added to attention scores


def embedded_batches(bert: Any, encodings: Sequence[Encoding]) -> Iterator[Batch]:
    waiting = sorted(range(len(encodings)), key=lambda index: -len(encodings[index]))
    while waiting:
        longest = len(encodings[waiting[0]])
        indexes = [i for i in waiting[: max(1, BATCH_TOKENS // longest)] if len(encodings[i]) >= 0.85 * longest]
        waiting, length = waiting[len(indexes) :], longest + -longest % PADDING_STEP
        ids, types, present = (
            torch.tensor([getattr(encodings[i], part) + [0] * (length - len(encodings[i])) for i in indexes])
            for part in ("ids", "type_ids", "attention_mask")
        )
        states = bert.embeddings(ids, types)
        yield Batch(indexes, states, (present - 1)[:, None, None].to(states.dtype) * 1e4)


def through_layer(layer: Any, wanted: torch.Tensor, states: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """A layer's output for the `wanted` tokens, which attend to all the `states`."""
    attention = layer.attention.self

    def by_head(values: torch.Tensor) -> torch.Tensor:
        return values.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)

    queries = by_head(attention.query(wanted) * attention.attention_head_size**-0.5)
    paid = torch.softmax(queries @ by_head(attention.key(states)).mT + mask, dim=-1)
    attended = layer.attention.output((paid @ by_head(attention.value(states))).transpose(1, 2).flatten(2), wanted)
    return layer.output(layer.intermediate(attended), attended)


def sentence_means(encoding: Encoding, spans: Sequence[tuple[int, int]], values: torch.Tensor) -> torch.Tensor:
    """The mean of the tokens' values in each span of the encoding's last text."""
    sides = zip(encoding.offsets, encoding.sequence_ids, strict=True)
    ends = np.array([end if side == encoding.n_sequences - 1 else 0 for (_, end), side in sides])
    inside = np.array([(ends > start) & (ends <= end) for start, end in spans], dtype=np.float32)
    return torch.from_numpy(inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)) @ values[: len(ends)]
