"""Which model serves a course. Staff choose a label; only the operator says what a label stands for."""

from enum import StrEnum

from pydantic import Field

from ragcore import ConfigurationError, Options, Setup

AUTOMATIC = "auto"


class Role(StrEnum):
    EMBEDDER = "embedder"
    RERANKER = "reranker"
    READER = "reader"
    ENTAILMENT = "entailment"


DEFAULT_MODELS = {
    Role.EMBEDDER: {
        "english": "sentence-transformers/all-MiniLM-L6-v2",
        "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    },
    Role.RERANKER: {
        "english": "cross-encoder/ms-marco-MiniLM-L6-v2",
        "multilingual": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    },
    Role.READER: {"english": "deepset/tinyroberta-squad2"},
    Role.ENTAILMENT: {"english": "cross-encoder/nli-MiniLM2-L6-H768"},
}
# It declares 128 tokens, which in Hindi or Chinese is a sentence or two. It reads more, and passages then rank better.
LONGER_INPUTS = {DEFAULT_MODELS[Role.EMBEDDER]["multilingual"]: 256}


class ModelOptions(Options):
    model: str = Field(AUTOMATIC, description="The label of a model that the operator offers; auto goes by language.")


def choose_model(setup: Setup, role: Role, label: str = AUTOMATIC) -> str:
    offered = {**DEFAULT_MODELS[role], **setup.models.get(role, {})}
    if label == AUTOMATIC:
        label = "english" if setup.language == "en" else "multilingual"
    if label not in offered:
        raise ConfigurationError(f"There is no {role} model labelled '{label}'. Offered: {', '.join(offered)}.")
    return offered[label]
