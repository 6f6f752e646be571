"""Exporting and loading models. A tiny model in a local folder stands in for a download."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from plugins.inference import Role, choose_model, load_encoder, load_pair_scorer
from ragcore import ConfigurationError, Setup

QUESTION, TEXT = "When is the exam?", "Bring a pencil to every class. The exam is on Monday."
LOAD = "import sys; from plugins.inference import load_encoder; model = load_encoder(sys.argv[1], 'onnx'); "


def start(code, name, cache, **variables):
    # Downloads stay where they are; only our exports move.
    hub = os.environ.get("HF_HOME", Path.home() / ".cache" / "huggingface")
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "HF_HOME": str(hub)} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", code, str(name)], env=environment, text=True, **pipes)


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "exam", "is", "when", "a", "on"]
    BertTokenizer({word: index for index, word in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return folder


def test_two_processes_export_once_and_neither_imports_torch(tiny_model, tmp_path):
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
    name, spans = choose_model(Setup(), Role.EMBEDDER), [[(0, 30), (31, len(TEXT))]]
    exported, original = (load_encoder(name, device) for device in ("onnx", "cpu"))
    (ours,), (theirs,) = (model.encode_parts([TEXT], spans) for model in (exported, original))
    assert (ours * theirs).sum(axis=1).min() > 0.98
    assert np.allclose(theirs[0], original.encode([TEXT], questions=False)[0], atol=1e-4)
    _, pencil, exam = ours @ exported.encode([QUESTION], questions=True)[0]
    assert exam > pencil


@pytest.mark.parametrize(
    "text", ["", TEXT, "Don't  re-enrol:\nnaïve C++ 期末考试", "antidisestablishmentarianism " * 90]
)
def test_counting_word_by_word_gives_the_tokenizers_count(text):
    exported, original = (load_encoder(choose_model(Setup(), Role.EMBEDDER), device) for device in ("onnx", "cpu"))
    assert exported.count_tokens(text) == original.count_tokens(text)


def test_the_exported_reranker_agrees_with_the_original_and_looks_at_the_answer():
    name = choose_model(Setup(), Role.RERANKER)
    (ours,), (theirs,) = (load_pair_scorer(name, device).score([(QUESTION, TEXT)]) for device in ("onnx", "cpu"))
    assert abs(ours.logits[0] - theirs.logits[0]) < 0.5
    assert ours.attention[ours.ends > 30].sum() > 2 * ours.attention[ours.ends <= 30].sum()


def test_staff_choose_only_among_the_operators_labels():
    setup = Setup("de", {"embedder": {"large": "some/model"}})
    assert "multilingual" in choose_model(setup, Role.EMBEDDER)
    assert choose_model(setup, Role.EMBEDDER, "large") == "some/model"
    with pytest.raises(ConfigurationError, match="Offered: english, multilingual, large"):
        choose_model(setup, Role.EMBEDDER, "some/model")
