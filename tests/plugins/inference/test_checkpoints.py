"""A model is known by its contents, and runs as its own configuration says."""

import os
import shutil

import numpy as np
import pytest

from api.server.environment import model_labels
from plugins.inference import Role, catalog, checkpoint, choose_model, load_encoder, load_pair_scorer
from plugins.inference import model as preparing
from plugins.inference.onnx_models import OnnxModel
from ragcore import MemoryCourse, Setup, Unavailable
from tests.plugins.inference.tiny_models import exports, own_cache, save_embedder, save_model  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_cache", "exports")
QUESTION, TEXT = "when is the exam", "the exam is on monday"


def chosen(role, folder, settings=""):
    return choose_model(Setup("en", model_labels(f"{role}.own={folder} {settings}")), role, "own")


def test_the_fingerprint_follows_the_weights_and_not_their_place_or_times(tmp_path):
    first = save_embedder(tmp_path / "first")
    copy = shutil.copytree(first, tmp_path / "copy", copy_function=shutil.copy)
    (copy / "README.md").write_text("Notes")
    before, status = chosen(Role.EMBEDDER, first).fingerprint, (first / "model.safetensors").stat()
    assert chosen(Role.EMBEDDER, copy).fingerprint == before
    assert chosen(Role.EMBEDDER, copy, "embedder.own.max_tokens=64").fingerprint != before

    save_embedder(first, seed=1)
    os.utime(first / "model.safetensors", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert chosen(Role.EMBEDDER, first).fingerprint != before


def test_a_later_process_does_not_read_the_weights_again(tmp_path, monkeypatch):
    first = chosen(Role.EMBEDDER, save_embedder(tmp_path / "model")).fingerprint
    checkpoint._checksum.cache_clear()
    monkeypatch.setattr(checkpoint, "file_checksum", lambda path: pytest.fail(f"{path} was read"))
    assert chosen(Role.EMBEDDER, tmp_path / "model").fingerprint == first


@pytest.mark.parametrize("role", [Role.EMBEDDER, Role.RERANKER])
def test_a_default_has_the_checksum_that_the_catalogue_gives(role):
    model = choose_model(Setup(device="cpu"), role)
    model.prepare()
    assert model.checkpoint.checksum_on_disk() == model.checkpoint.checksum


def test_the_options_of_the_reader_are_still_accepted_with_a_notice(caplog):
    with pytest.warns(FutureWarning, match="no reader model"):
        assert model_labels("reader.english=some/model embedder.a=x") == {"embedder": {"a": "x"}}
    MemoryCourse(settings=["evidence_scorer.reader=never", "evidence_scorer.model=english"])
    assert caplog.text.count("is deprecated, and ignored") == 2


def test_files_that_change_after_they_were_identified_are_not_exported(tmp_path):
    model = chosen(Role.EMBEDDER, save_embedder(tmp_path / "model"))
    assert model.fingerprint
    save_embedder(tmp_path / "model", seed=1)
    with pytest.raises(Unavailable, match="have changed"):
        load_encoder(model)


@pytest.mark.parametrize("include_prompt", [True, False])
def test_a_half_precision_embedder_is_exported_with_its_own_prompts_and_length(tmp_path, include_prompt):
    from sentence_transformers import SentenceTransformer

    base = save_embedder(tmp_path / "base", dtype="bfloat16")
    original = SentenceTransformer(str(base), prompts={"query": "the question: ", "document": "text: "})
    original.max_seq_length, original[1].include_prompt = 40, include_prompt
    original.save(str(tmp_path / "model"), create_model_card=False)

    encoder = load_encoder(chosen(Role.EMBEDDER, tmp_path / "model"))

    assert isinstance(encoder, OnnxModel) and encoder.max_tokens == 40
    for questions, encode in ((True, original.float().encode_query), (False, original.encode_document)):
        assert encoder.encode([TEXT], questions=questions)[0] @ encode(TEXT, normalize_embeddings=True) > 0.999


def test_the_operator_declares_prompts_and_an_e5_model_keeps_those_that_it_had(tmp_path, caplog):
    folder = save_embedder(tmp_path / "e5-tiny")
    declared = chosen(
        Role.EMBEDDER, folder, "embedder.own.question_prompt='query: ' embedder.own.passage_prompt='passage: '"
    )
    assert load_encoder(declared).manifest["question_prefix"] == "query: " and "deprecated" not in caplog.text
    catalog._warn_of_guessed_prompts.cache_clear()
    assert chosen(Role.EMBEDDER, folder).fingerprint == declared.fingerprint
    assert "embedder.own.question_prompt='query: '" in caplog.text


@pytest.mark.parametrize(
    "text", ["reranker.a.revision=1", "reranker.a=x reranker.a.size=1", "reranker.a=x reranker.a.max_tokens=x"]
)
def test_a_wrong_setting_of_a_model_is_refused(text):
    with pytest.raises(ValueError):
        model_labels(text)


def with_dense_head(folder):
    from sentence_transformers import CrossEncoder
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer

    first = Transformer(str(save_embedder(folder)))
    head = Dense(32, 1, activation_function=None, module_output_name="scores")
    return CrossEncoder(modules=[first, Pooling(32), head], prompts={"rank": "rank: "}, default_prompt_name="rank")


def with_chat_template(folder):
    from sentence_transformers import CrossEncoder
    from sentence_transformers.cross_encoder.modules import LogitScore, Transformer

    save_model(folder, "LlamaForCausalLM", initializer_range=0.1)
    (folder / "chat_template.jinja").write_text("{% for m in messages %}{{ m.role }}: {{ m.content }} {% endfor %}so:")
    return CrossEncoder(modules=[Transformer(str(folder), transformer_task="text-generation"), LogitScore(5, 6)])


@pytest.mark.parametrize("make", [with_dense_head, with_chat_template])
def test_a_reranker_is_scored_by_its_own_head_and_prompt(tmp_path, make):
    import torch

    original = make(tmp_path / "base")
    original.save(str(tmp_path / "model"), create_model_card=False)
    expected = original.predict([(QUESTION, TEXT)], activation_fn=torch.nn.Identity())

    model = chosen(Role.RERANKER, tmp_path / "model")
    exported = load_pair_scorer(model)
    on_torch = load_pair_scorer(preparing.LocalModel(model.role, model.checkpoint, "cpu"))

    assert isinstance(exported, OnnxModel)
    assert np.allclose(on_torch.score([(QUESTION, TEXT)])[0].logits, expected, atol=1e-4)
    assert np.allclose(exported.score([(QUESTION, TEXT)])[0].logits, expected, atol=0.1)


def test_a_failed_export_is_remembered_until_an_upgrade(tmp_path, monkeypatch, exports):  # noqa: F811
    model = chosen(Role.EMBEDDER, save_embedder(tmp_path / "model"))
    with monkeypatch.context() as patch:
        patch.setattr("torch.onnx.export", lambda *_, **__: 1 / 0)
        assert not isinstance(load_encoder(model), OnnxModel)
    model.prepare()
    assert len(exports) == 1 and not model.export_folder.exists()

    monkeypatch.setattr(preparing, "_exporter", lambda: "newer")
    model.prepare()
    assert model.export_folder.exists()
