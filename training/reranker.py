"""Fine-tunes the cross-encoder to say whether a passage answers, and which of its sentences do."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from plugins.inference.difference import new_sentence_head
from ragcore import Passage
from training.examples import Example
from training.network import embedded_batches, sentence_means, through_layer
from training.optimiser import optimise

MOST_TOKENS = 384
QUESTIONS_A_STEP = 12
LEARNING_RATE, HEAD_LEARNING_RATE = 8e-5, 2e-3
WRONG_PASSAGES = 3
SECOND_RIGHT = 0.4  # the chance of a second right passage, where there is one
RANK_DECAY = 1.2  # a wrong passage is drawn by its rank to this negative power


def tune_reranker(model: Any, tokenizer: Tokenizer, examples: Sequence[Example], passes: int, seed: int) -> Any:
    """Changes the model in place, and returns its new sentence head."""
    head = new_sentence_head(model.config.hidden_size)
    tokenizer.enable_truncation(MOST_TOKENS)
    random = np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(passes)])
    batches = np.array_split(order, math.ceil(len(order) / QUESTIONS_A_STEP))
    steps = [[_drawn(examples[index], random) for index in batch] for batch in batches]
    rates = {model: LEARNING_RATE, head: HEAD_LEARNING_RATE}
    optimise(torch.nn.ModuleList([model, head]), rates, steps, lambda both, step: _loss(both, tokenizer, step))
    return head


def _drawn(example: Example, random: np.random.Generator) -> Example:
    """A few of its passages, and others on each pass. The wrong ones are mostly those that the search ranks high."""
    right = random.permutation(len(example.right))[: 1 + (random.random() < SECOND_RIGHT)]
    odds = np.arange(1, len(example.wrong) + 1) ** -RANK_DECAY
    wrong = np.argsort(random.exponential(size=len(odds)) / odds)[:WRONG_PASSAGES]
    return Example(example.question, [example.right[i] for i in right], [example.wrong[i] for i in wrong])


def _loss(network: Any, tokenizer: Tokenizer, step: Sequence[Example]) -> torch.Tensor:
    pairs = [(one.question, passage) for one in step for passage in [*(own for own, _ in one.right), *one.wrong]]
    logits, sentences = _read(network, tokenizer, pairs)
    total, start = torch.zeros(()), 0
    for one in step:
        count = len(one.right) + len(one.wrong)
        right, wrong = logits[start : start + count].split([len(one.right), len(one.wrong)])
        total += torch.cat([softplus(-right), softplus(wrong)]).sum() / 2  # so that a score is a probability
        for logit, scores, (_, marked) in zip(right, sentences[start:], one.right, strict=False):
            wanted = torch.tensor(marked)
            above_the_wrong = softplus(wrong.logsumexp(0) - logit) if len(wrong) else 0.0
            each_sentence = binary_cross_entropy_with_logits(scores, wanted.float())
            best_sentence = scores.logsumexp(0) - scores[wanted].logsumexp(0)
            total += (above_the_wrong + each_sentence + best_sentence / 2) / len(right)
        start += count
    return total / len(step)


def _read(network: Any, tokenizer: Tokenizer, pairs: Sequence[tuple[str, Passage]]) -> tuple[torch.Tensor, list[Any]]:
    """The log-odds that each passage answers, and that each of its sentences does if so."""
    (model, head), logits, sentences = network, {}, {}
    encodings = [tokenizer.encode(question, passage.search_text) for question, passage in pairs]
    *layers, last = model.bert.encoder.layer
    for batch in embedded_batches(model.bert, encodings):
        states = batch.states
        for layer in layers:
            states = through_layer(layer, states, states, batch.mask)
        # Tokens are scored before the last layer, which then has only the first token to finish.
        whole = model.classifier(model.bert.pooler(through_layer(last, states[:, :1], states, batch.mask)))
        for index, logit, tokens in zip(batch.indexes, whole[:, 0].float(), head(states)[..., 0].float(), strict=True):
            logits[index] = logit
            sentences[index] = sentence_means(encodings[index], pairs[index][1].search_spans, tokens)
    return torch.stack([logits[index] for index in sorted(logits)]), [sentences[index] for index in sorted(logits)]
