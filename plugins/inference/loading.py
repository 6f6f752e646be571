"""Keeps one loaded copy of each model a process."""

import logging
import shutil
import threading
from collections import defaultdict
from typing import Any

from plugins.inference.catalog import Role
from plugins.inference.interfaces import Encoder, Entailer, PairScorer
from plugins.inference.model import LocalModel
from ragcore import Unavailable

logger = logging.getLogger(__name__)

_Key = tuple[Role, str, str]
_loaded: dict[_Key, Any] = {}
_locks: defaultdict[_Key, threading.Lock] = defaultdict(threading.Lock)


def load_encoder(model: LocalModel) -> Encoder:
    return _load_once(Role.EMBEDDER, model)


def load_pair_scorer(model: LocalModel) -> PairScorer:
    return _load_once(Role.MATCHER if model.role is Role.MATCHER else Role.RERANKER, model)


def load_entailer(model: LocalModel) -> Entailer:
    return _load_once(Role.ENTAILMENT, model)


def _load_once(role: Role, model: LocalModel) -> Any:
    if model.role is not role:
        raise ValueError(f"{model.name} was chosen for the role '{model.role}', not '{role}'.")
    if (role, model.fingerprint, model.device) not in _loaded:
        model.prepare()  # only after a download is its fingerprint known
    with _locks[key := (role, model.fingerprint, model.device)]:
        if key not in _loaded:
            exported = model.device == "onnx" and model.export_folder.exists()
            _loaded[key] = _load_export(model) if exported else _load_original(model)
        return _loaded[key]


def _load_export(model: LocalModel) -> Any:
    from plugins.inference.onnx_models import ONNX_MODELS

    try:
        return ONNX_MODELS[model.role](model.export_folder)
    except Exception as error:
        shutil.rmtree(model.export_folder, ignore_errors=True)
        raise Unavailable(f"The prepared copy of {model.name} was damaged. It will be made again.") from error


def _load_original(model: LocalModel) -> Any:
    model.check_unchanged()
    if (device := model.device) == "onnx":
        device, why = "cpu", model.failure_note.read_text(encoding="utf-8")
        logger.warning("%s runs on PyTorch, which is slower: %s", model.name, why)
    from plugins.inference.torch_models import TORCH_MODELS

    loaded = TORCH_MODELS[model.role](model.checkpoint, device)
    model.check_unchanged()
    return loaded
