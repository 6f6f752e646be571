"""Fine-tunes the embedder to put a question beside the passages that answer it, and beside their very sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import normalize

from ragcore import Passage
from training.examples import Example
from training.network import embedded_batches, sentence_means, through_layer
from training.optimiser import optimise

MOST_TOKENS = 256
QUESTIONS_A_STEP, PASSAGES_A_STEP = 32, 32
LEARNING_RATE = 1e-4
SHARPNESS = 20  # from cosines to log-odds


@dataclass(frozen=True)
class _Step:
    """Questions on one course. Each is told from the others' passages, which costs no further run of the model."""

    examples: Sequence[Example]
    passages: Sequence[Passage]


def tune_embedder(
    model: Any, tokenizer: Tokenizer, courses: Sequence[Sequence[Example]], passes: int, seed: int
) -> None:
    tokenizer.enable_truncation(MOST_TOKENS)
    random, steps = np.random.default_rng(seed), list[_Step]()
    for _ in range(passes):
        drawn = [step for examples in courses for step in _steps([one for one in examples if one.right], random)]
        steps += [drawn[index] for index in random.permutation(len(drawn))]
    optimise(model, {model: LEARNING_RATE}, steps, lambda worker, step: _loss(worker, tokenizer, step))


def _steps(examples: Sequence[Example], random: np.random.Generator) -> list[_Step]:
    steps = []
    for batch in np.array_split(random.permutation(len(examples)), max(1, round(len(examples) / QUESTIONS_A_STEP))):
        own = [examples[index] for index in batch]
        right = list(dict.fromkeys(one.right[random.integers(len(one.right))][0] for one in own))
        passages = list(dict.fromkeys([*right, *(passage for one in own for passage in one.wrong[:1])]))
        steps.append(_Step(own, passages[: max(PASSAGES_A_STEP, len(right))]))
    return [step for step in steps if step.examples]


def _loss(model: Any, tokenizer: Tokenizer, step: _Step) -> torch.Tensor:
    questions = torch.cat(_vectors(model, tokenizer, [(one.question, []) for one in step.examples]))
    vectors = _vectors(model, tokenizer, [(passage.search_text, passage.search_spans) for passage in step.passages])
    labels = [dict(one.right) for one in step.examples]
    passages = [[passage in right for passage in step.passages] for right in labels]
    sentences = [[mark for p in step.passages for mark in right.get(p, [False] * len(p.sentences))] for right in labels]

    def missed(rows: torch.Tensor, wanted: list[list[bool]]) -> torch.Tensor:
        scores = SHARPNESS * questions @ rows.T
        return (scores.logsumexp(1) - scores.masked_fill(~torch.tensor(wanted), -1e4).logsumexp(1)).mean()

    whole, parts = torch.stack([rows[0] for rows in vectors]), torch.cat([rows[1:] for rows in vectors])
    return missed(whole, passages) + missed(parts, sentences)


def _vectors(model: Any, tokenizer: Tokenizer, texts: Sequence[tuple[str, list[tuple[int, int]]]]) -> list[Any]:
    """For each text, its own vector and then one for each span."""
    encodings, vectors = [tokenizer.encode(text) for text, _ in texts], {}
    for batch in embedded_batches(model, encodings):
        states = batch.states
        for layer in model.encoder.layer:
            states = through_layer(layer, states, states, batch.mask)
        for index, tokens in zip(batch.indexes, states.float(), strict=True):
            every_token = (-1, len(texts[index][0]))
            vectors[index] = normalize(sentence_means(encodings[index], [every_token, *texts[index][1]], tokens))
    return [vectors[index] for index in sorted(vectors)]
