"""Finds or makes a model's export in the user's cache folder, and keeps one loaded copy a process."""

import hashlib
import logging
import shutil
import subprocess
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from plugins.inference.catalog import Role
from plugins.inference.interfaces import Encoder, Entailer, PairScorer, SpanReader
from ragcore import Unavailable

logger = logging.getLogger(__name__)

EXPORT_FORMAT = 1
RETRY_SECONDS = 60  # without a pause, every question would wait for a download that cannot work
STDERR = 2

_Key = tuple[Role, str, str]
_loaded: dict[_Key, Any] = {}
_failed: dict[_Key, tuple[float, str]] = {}
_locks: defaultdict[_Key, threading.Lock] = defaultdict(threading.Lock)


def load_encoder(name: str, device: str) -> Encoder:
    return _load_once(Role.EMBEDDER, name, device)


def load_pair_scorer(name: str, device: str) -> PairScorer:
    return _load_once(Role.RERANKER, name, device)


def load_span_reader(name: str, device: str) -> SpanReader:
    return _load_once(Role.READER, name, device)


def load_entailer(name: str, device: str) -> Entailer:
    return _load_once(Role.ENTAILMENT, name, device)


def _load_once(role: Role, name: str, device: str) -> Any:
    key = (role, name, device)
    with _locks[key]:
        if key not in _loaded:
            if key in _failed and time.monotonic() - _failed[key][0] < RETRY_SECONDS:
                raise Unavailable(_failed[key][1])
            try:
                _loaded[key] = _load(role, name, device)
            except Unavailable as error:
                _failed[key] = (time.monotonic(), str(error))
                raise
        return _loaded[key]


def _load(role: Role, name: str, device: str) -> Any:
    if device == "onnx":
        if model := _load_export(role, name):
            return model
        device = "cpu"
    from plugins.inference.torch_models import TORCH_MODELS

    return TORCH_MODELS[role](name, device)


def _load_export(role: Role, name: str) -> Any:
    """The exported model, or None if this model does not export."""
    from plugins.inference.onnx_models import ONNX_MODELS

    folder = export_folder(role, name)
    _ensure_export(role, name, folder)
    if (fallback := folder / "fallback.txt").exists():
        logger.warning("%s runs on PyTorch, which is slower: %s", name, fallback.read_text(encoding="utf-8"))
        return None
    try:
        return ONNX_MODELS[role](folder)
    except Exception as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise Unavailable(f"The prepared copy of {name} was damaged. It will be made again at the next try.") from error


def export_folder(role: Role, name: str) -> Path:
    # A local folder can change under the same name.
    files = sorted(Path(name).glob("*.*")) if Path(name).is_absolute() else []
    identity = repr((EXPORT_FORMAT, name, [(file.name, file.stat().st_mtime_ns) for file in files]))
    digest = hashlib.sha256(identity.encode()).hexdigest()[:12]
    return user_cache_path("askcourse") / "onnx" / f"{role}-{Path(name).name}-{digest}"


def _ensure_export(role: Role, name: str, folder: Path) -> None:
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists():  # another process made it while we waited
            return
        logger.info("Preparing the model %s. This happens once.", name)
        draft = Path(f"{folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        command = [sys.executable, "-P", "-m", "plugins.inference.export", role, name, str(draft)]
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=STDERR, check=False).returncode
        error = draft / "error.txt"
        if status or error.exists():
            stopped = f"Preparing the model {name} stopped with status {status}. The machine may be short of memory."
            message = error.read_text(encoding="utf-8") if error.exists() else stopped
            shutil.rmtree(draft)
            raise Unavailable(message)
        draft.rename(folder)
