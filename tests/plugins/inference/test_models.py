"""Exporting and loading models. A tiny model in a local folder stands in for a download."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from plugins.inference import Role, choose_model, load_encoder, load_pair_scorer
from ragcore import ConfigurationError, Setup
from tests.plugins.inference.tiny_models import save_embedder

QUESTION, TEXT = "When is the exam?", "Bring a pencil to every class. The exam is on Monday."
LOAD = (
    "import sys; from plugins.inference import *; from ragcore import Setup; "
    "model = load_encoder(choose_model(Setup('en', {'embedder': {'english': sys.argv[1]}}), Role.EMBEDDER)); "
)


def start(code, name, cache, **variables):
    # Downloads stay where they are; only our exports move.
    hub = os.environ.get("HF_HOME", Path.home() / ".cache" / "huggingface")
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "HF_HOME": str(hub)} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code, str(name)], env=environment, text=True, **pipes)


def both_forms(role, label="english"):
    return [choose_model(Setup(device=device), role, label) for device in ("onnx", "cpu")]


def test_two_processes_export_once_and_neither_imports_torch(tmp_path):
    tiny_model = save_embedder(tmp_path / "tiny")
    code = f"import logging; logging.basicConfig(level='INFO'); {LOAD}"
    code += "print(model.encode(['the exam'], questions=True).shape, 'torch' in sys.modules)"
    results = [process.communicate() for process in [start(code, tiny_model, tmp_path) for _ in range(2)]]
    assert [out.strip() for out, _ in results] == ["(1, 32) False"] * 2
    assert sum(err.count("Preparing the model") for _, err in results) == 1


def test_with_no_network_and_no_copy_the_error_says_what_to_do(tmp_path):
    _, err = start(LOAD, "nobody/no-such-model", tmp_path, HF_HUB_OFFLINE="1").communicate()
    assert "nobody/no-such-model is not on this machine" in err
    assert "ASKCOURSE_MODELS" in err


def test_the_exported_embedder_agrees_with_sentence_transformers():
    spans = [[(0, 30), (31, len(TEXT))]]
    exported, original = map(load_encoder, both_forms(Role.EMBEDDER))
    (ours,), (theirs,) = (model.encode_parts([TEXT], spans) for model in (exported, original))
    assert (ours * theirs).sum(axis=1).min() > 0.98
    assert np.allclose(theirs[0], original.encode([TEXT], questions=False)[0], atol=1e-4)
    _, pencil, exam = ours @ exported.encode([QUESTION], questions=True)[0]
    assert exam > pencil


@pytest.mark.parametrize(
    "text", ["", TEXT, "Don't  re-enrol:\nnaïve C++ 期末考试", "antidisestablishmentarianism " * 90]
)
def test_counting_word_by_word_gives_the_tokenizers_count(text):
    exported, original = map(load_encoder, both_forms(Role.EMBEDDER))
    assert exported.count_tokens(text) == original.count_tokens(text)


@pytest.mark.parametrize(("label", "by_token"), [("english", "evidence"), ("english-base", "attention")])
def test_the_exported_reranker_agrees_with_the_original_and_looks_at_the_answer(label, by_token):
    models = map(load_pair_scorer, both_forms(Role.RERANKER, label))
    (ours,), (theirs,) = (model.score([(QUESTION, TEXT)]) for model in models)
    assert abs(ours.logits[0] - theirs.logits[0]) < 0.5
    weights = np.exp(ours.evidence) if by_token == "evidence" else ours.attention
    assert weights[ours.ends > 30].sum() > 2 * weights[ours.ends <= 30].sum()


def test_staff_choose_only_among_the_operators_labels():
    setup = Setup("de", {"embedder": {"large": "some/model"}})
    assert "multilingual" in choose_model(setup, Role.EMBEDDER).name
    assert choose_model(setup, Role.EMBEDDER, "large").name == "some/model"
    with pytest.raises(ConfigurationError, match="Offered: english, english-base, multilingual, large"):
        choose_model(setup, Role.EMBEDDER, "some/model")
