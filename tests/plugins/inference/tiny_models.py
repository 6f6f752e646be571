"""Models with random weights, small enough to save and export in a test."""

import json
import string
import subprocess
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest

from plugins.inference import model as preparing
from plugins.inference.catalog import Role
from plugins.inference.checkpoint import Checkpoint

LETTERS = [*string.ascii_lowercase, *string.digits]
VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "exam", ":", *LETTERS, *(f"##{c}" for c in LETTERS)]
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}


def save_model(folder, architecture, seed=0, dtype="float32", **config):
    import torch
    import transformers

    torch.manual_seed(seed)
    transformers.BertTokenizer({word: index for index, word in enumerate(VOCABULARY)}).save_pretrained(folder)
    kind = getattr(transformers, architecture)
    model = kind(kind.config_class(vocab_size=len(VOCABULARY), **SIZES, **config))
    model.to(getattr(torch, dtype)).save_pretrained(folder)
    return folder


def save_embedder(folder, seed=0, **more):
    return save_model(folder, "BertModel", seed, **more)


@pytest.fixture
def exports(monkeypatch):
    """The names of the models exported. It is done in this process, since each child spends seconds on imports."""
    from plugins.inference import export

    names = []

    def run(command, **_):
        role, checkpoint, device, folder = command[-4:]
        names.append(json.loads(checkpoint)["name"])
        with warnings.catch_warnings(action="ignore"):
            export.main(Role(role), Checkpoint(**json.loads(checkpoint)), device, Path(folder))
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(preparing, "subprocess", SimpleNamespace(run=run, DEVNULL=None))
    return names


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    """Exports of other models than the defaults go to a folder of this test, and none is loaded yet."""
    from plugins.inference import checkpoint, loading
    from plugins.inference.catalog import DEFAULT_MODELS, is_default

    usual, folder = preparing.LocalModel.export_folder.fget, tmp_path / "cache"
    moved = property(lambda model: usual(model) if is_default(model.checkpoint) else folder / usual(model).name)
    monkeypatch.setattr(preparing.LocalModel, "export_folder", moved)
    monkeypatch.setattr(checkpoint, "cache_folder", lambda: folder)
    kept = {default.fingerprint for labelled in DEFAULT_MODELS.values() for default in labelled.values()}
    yield folder
    for key in [key for key in loading._loaded if key[1] not in kept]:
        del loading._loaded[key]
