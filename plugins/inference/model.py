"""A checkpoint in a role on a device, and getting it ready there: downloaded, and for ONNX exported."""

import functools
import json
import logging
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from plugins.inference.catalog import AUTOMATIC, BASE_MODELS, Role, is_default, offered_checkpoint
from plugins.inference.checkpoint import Checkpoint, cache_folder, digest, file_checksum
from ragcore import Setup, Unavailable

logger = logging.getLogger(__name__)

EXPORT_FORMAT = 2
EXPORTING_LIBRARIES = ("onnx", "onnxruntime", "sentence-transformers", "torch", "transformers")
RETRY_SECONDS = 60  # without a pause, every question would start a download that cannot work
STDERR = 2

_failed: dict[tuple[Role, Checkpoint, str], tuple[float, str]] = {}


class LocalModel:
    """A `ragcore.Model`. Once its contents are known it stays with them, whatever becomes of its files."""

    role: Role
    name: str

    def __init__(self, role: Role, checkpoint: Checkpoint, device: str) -> None:
        self.role, self.name, self.device, self._checkpoint = role, checkpoint.name, device, checkpoint
        if checkpoint.difference:
            self.name += " (fine-tuned)"

    @property
    def checkpoint(self) -> Checkpoint:
        if not self._checkpoint.checksum:
            self._checkpoint = replace(self._checkpoint, checksum=self._checkpoint.checksum_on_disk())
        return self._checkpoint

    @property
    def fingerprint(self) -> str:
        return self.checkpoint.fingerprint

    @property
    def difference(self) -> Path | None:
        """The file of changes that make a fine-tuned model of a public one."""
        return self._checkpoint.difference_file

    @property
    def export_folder(self) -> Path:
        return cache_folder() / "onnx" / f"{self.role}-{self.fingerprint}-v{EXPORT_FORMAT}"

    @property
    def failure_note(self) -> Path:
        """Says why the model does not export. Other code or libraries look for another note, and so try again."""
        return Path(f"{self.export_folder}.failed-{_exporter()}")

    @property
    def is_ready(self) -> bool:
        if self.device == "onnx" and self.export_folder.exists():
            return True
        return (self.device != "onnx" or self.failure_note.exists()) and bool(self.checkpoint.checksum_on_disk())

    def prepare(self) -> None:
        if self.is_ready:
            return
        self.check_unchanged()
        key = (self.role, self.checkpoint, self.device)
        self.export_folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.export_folder}.lock"):
            if self.is_ready:  # another process made it while we waited
                return
            if key in _failed and time.monotonic() - _failed[key][0] < RETRY_SECONDS:
                raise Unavailable(_failed[key][1])
            draft = Path(f"{self.export_folder}.draft")
            try:
                self._prepare_in(draft)
            except Unavailable as error:
                _failed[key] = (time.monotonic(), str(error))
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)

    def check_unchanged(self) -> None:
        """Nothing that is made from other contents may go by this fingerprint. A default's revision vouches for it."""
        if not is_default(self.checkpoint) and self.checkpoint.checksum_on_disk() not in ("", self.checkpoint.checksum):
            raise Unavailable(f"The files of the model {self.name} have changed.")

    def _prepare_in(self, draft: Path) -> None:
        logger.info("Preparing the model %s. This happens once.", self.name)
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        arguments = [self.role, json.dumps(asdict(self.checkpoint)), self.device, str(draft)]
        command = [sys.executable, "-P", "-m", "plugins.inference.export", *arguments]
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=STDERR, check=False).returncode
        if (error := draft / "error.txt").exists():
            raise Unavailable(error.read_text(encoding="utf-8"))
        if status:
            raise Unavailable(
                f"Preparing the model {self.name} stopped with status {status}. The machine may be short of memory."
            )
        if not self.fingerprint:
            raise Unavailable(f"The model {self.name} has no weights in safetensors or PyTorch files.")
        self.check_unchanged()
        if (fallback := draft / "fallback.txt").exists():
            fallback.replace(self.failure_note)
        elif self.device == "onnx" and not self.export_folder.exists():
            draft.rename(self.export_folder)


def choose_model(setup: Setup, role: Role, label: str = AUTOMATIC) -> LocalModel:
    """The model that the operator offers under this label. Nothing is downloaded or loaded."""
    checkpoint = offered_checkpoint(setup, role, label)
    model = LocalModel(role, checkpoint, setup.device)
    if role is not Role.EMBEDDER:
        return model
    # An index is searched with the model that made it, which may be this one's earlier contents, or its base.
    if indexed_with := setup.fingerprints.get(model.name):
        return LocalModel(role, replace(checkpoint, checksum=indexed_with.partition("-")[0]), setup.device)
    if is_default(checkpoint) and BASE_MODELS[role].name == checkpoint.name in setup.fingerprints:
        return LocalModel(role, BASE_MODELS[role], setup.device)
    return model


@functools.cache
def _exporter() -> str:
    code = [file_checksum(file) for file in sorted(Path(__file__).parent.glob("*.py"))]
    return digest([code, [version(library) for library in EXPORTING_LIBRARIES]])
