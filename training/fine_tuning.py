"""From the public models and examples to the files that hold the course models."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

from plugins.inference.catalog import BASE_MODELS, Role
from plugins.inference.difference import save_difference
from training.embedder import tune_embedder
from training.examples import Example
from training.reranker import tune_reranker


def fine_tune(role: Role, courses: Sequence[Sequence[Example]], passes: int, seed: int, path: Path) -> None:
    torch.manual_seed(seed)
    model, tokenizer = base_model(role)
    before, head = copy.deepcopy(model.state_dict()), None
    if role is Role.EMBEDDER:
        tune_embedder(model, tokenizer, courses, passes, seed)
    else:
        head = tune_reranker(model, tokenizer, [one for examples in courses for one in examples], passes, seed)
    save_difference(path, before, model, head)


def base_model(role: Role) -> tuple[Any, Tokenizer]:
    base, kind = BASE_MODELS[role], AutoModel if role is Role.EMBEDDER else AutoModelForSequenceClassification
    tokenizer = AutoTokenizer.from_pretrained(base.name, revision=base.revision).backend_tokenizer
    tokenizer.no_padding()
    model = kind.from_pretrained(base.name, revision=base.revision)
    model.base_model.embeddings.requires_grad_(False)  # two thirds of the weights, which then need not be shipped
    return model, tokenizer
