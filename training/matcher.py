"""Fine-tunes the course reranker further, to say whether one question's answer serves another."""

import copy
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer
from torch.nn.functional import binary_cross_entropy_with_logits

from plugins.inference.catalog import Role
from plugins.inference.difference import merge_difference, save_difference
from plugins.matchers.learned import as_read
from training.fine_tuning import base_model
from training.matcher_pairs import Line, Neighbours, Pair, drawn_pairs
from training.network import embedded_batches, through_layer
from training.optimiser import optimise

MOST_TOKENS = 96
QUESTIONS_A_STEP = 16
LEARNING_RATE = 6e-5


def tune_matcher(around: Sequence[Neighbours], lines: Sequence[Line], reranker: Path, seed: int, path: Path) -> None:
    """One pass. `reranker` is the difference to start from, and the new one is from the public model too."""
    model, tokenizer = base_model(Role.RERANKER)
    before, chance = copy.deepcopy(model.state_dict()), Random(seed)
    merge_difference(reranker, model)
    tokenizer.enable_truncation(MOST_TOKENS)
    groups = drawn_pairs(around, lines, chance)
    chance.shuffle(groups)
    starts = range(0, len(groups), QUESTIONS_A_STEP)
    steps = [[pair for group in groups[start : start + QUESTIONS_A_STEP] for pair in group] for start in starts]
    optimise(model, {model: LEARNING_RATE}, steps, lambda worker, step: _loss(worker, tokenizer, step))
    save_difference(path, before, model, None)


def _loss(model: Any, tokenizer: Tokenizer, step: Sequence[Pair]) -> torch.Tensor:
    total, (*layers, last) = torch.zeros(()), model.bert.encoder.layer
    for batch in embedded_batches(model.bert, [tokenizer.encode(pair.question, as_read(pair.known)) for pair in step]):
        states = batch.states
        for layer in layers:
            states = through_layer(layer, states, states, batch.mask)
        logits = model.classifier(model.bert.pooler(through_layer(last, states[:, :1], states, batch.mask)))
        wanted = torch.tensor([float(step[index].matches) for index in batch.indexes])
        total += binary_cross_entropy_with_logits(logits[:, 0].float(), wanted, reduction="sum")
    return total / len(step)
