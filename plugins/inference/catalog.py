"""Which checkpoint serves a course. Staff choose a label; only the operator says what a label stands for."""

import functools
import logging
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import Field

from plugins.inference.checkpoint import Checkpoint
from ragcore import ConfigurationError, Options, Setup

logger = logging.getLogger(__name__)

AUTOMATIC = "auto"


class Role(StrEnum):
    EMBEDDER = "embedder"
    RERANKER = "reranker"
    ENTAILMENT = "entailment"
    MATCHER = "matcher"


def _course_model(base: Checkpoint, role: Role) -> Checkpoint:
    tuned = replace(base, difference=f"{role}.safetensors")
    return replace(tuned, checksum=tuned.with_difference(base.checksum))


# Each has its checksum written out, so that it is known without being downloaded.
BASE_MODELS = {
    Role.EMBEDDER: Checkpoint(
        "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "22a86b6eeff70a39"
    ),
    Role.RERANKER: Checkpoint(
        "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", "57d428ec92081adf"
    ),
}
DEFAULT_MODELS = {
    Role.EMBEDDER: {
        "english": _course_model(BASE_MODELS[Role.EMBEDDER], Role.EMBEDDER),
        "english-base": BASE_MODELS[Role.EMBEDDER],
        "multilingual": Checkpoint(
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            "d6465e19dfb24803",
            max_tokens=256,  # it declares 128, which in Hindi or Chinese is a sentence or two; more ranks better
        ),
    },
    Role.RERANKER: {
        "english": _course_model(BASE_MODELS[Role.RERANKER], Role.RERANKER),
        "english-base": BASE_MODELS[Role.RERANKER],
        "multilingual": Checkpoint(
            "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "1427fd652930e4ba29e8149678df786c240d8825", "ea39f35ea2490b86"
        ),
    },
    Role.MATCHER: {"english": _course_model(BASE_MODELS[Role.RERANKER], Role.MATCHER)},
    Role.ENTAILMENT: {
        "english": Checkpoint(
            "cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d", "ba791b2061c8814c"
        ),
    },
}


class ModelOptions(Options):
    model: str = Field(AUTOMATIC, description="The label of a model that the operator offers; auto goes by language.")


def offered_checkpoint(setup: Setup, role: Role, label: str) -> Checkpoint:
    defined = setup.models.get(role, {})
    offered = [name for name in {**DEFAULT_MODELS[role], **defined} if "." not in name]
    if label == AUTOMATIC:
        label = "english" if setup.language == "en" else "multilingual"
    if label not in offered:
        raise ConfigurationError(f"There is no {role} model labelled '{label}'. Offered: {', '.join(offered)}.")
    if label not in defined:
        return DEFAULT_MODELS[role][label]
    prefix = f"{label}."
    settings = {key.removeprefix(prefix): value for key, value in defined.items() if key.startswith(prefix)}
    return _operators_checkpoint(role, label, defined[label], settings)


def is_default(checkpoint: Checkpoint) -> bool:
    return any(checkpoint in labelled.values() for labelled in DEFAULT_MODELS.values())


def _operators_checkpoint(role: Role, label: str, name: str, settings: Mapping[str, Any]) -> Checkpoint:
    if not settings:
        for default in DEFAULT_MODELS[role].values():
            if default == Checkpoint(name, default.revision, default.checksum, default.max_tokens):
                return default
    checkpoint = Checkpoint(name, **{**settings, "max_tokens": int(settings.get("max_tokens", 0))})
    if (file := checkpoint.difference_file) and not file.is_file():
        raise ConfigurationError(f"{role}.{label}.difference names {file}, and there is no such file.")
    if role is Role.EMBEDDER and "e5-" in Path(name).name.lower() and not any("prompt" in key for key in settings):
        _warn_of_guessed_prompts(label)
        return replace(checkpoint, question_prompt="query: ", passage_prompt="passage: ")
    return checkpoint


@functools.cache
def _warn_of_guessed_prompts(label: str) -> None:
    logger.warning(
        "Taking an E5 model's prompts from its name is deprecated. Add this to ASKCOURSE_MODELS: %s",
        f"embedder.{label}.question_prompt='query: ' embedder.{label}.passage_prompt='passage: '",
    )
