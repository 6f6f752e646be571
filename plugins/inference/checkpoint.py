"""Describes a model: where its files are, what they hold, and what they leave unsaid."""

import fnmatch
import functools
import hashlib
import itertools
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

SHIPPED = Path(__file__).parents[1] / "fitted"
# Only what a loader reads, since downloads and copies of one model differ in the rest. Of each row, the first found.
_FILES_READ = (
    ("*.safetensors", "pytorch_model*.bin"),
    ("tokenizer.json", "vocab.*", "*.model"),
    ("chat_template.jinja",),
    ("modules.json",),
    ("config*.json",),
    ("tokenizer_config.json",),
    ("adapter_config.json", "router_config.json"),
    ("sentence_*_config.json",),
)


@dataclass(frozen=True)
class Checkpoint:
    name: str  # on the Hugging Face Hub, or an absolute folder
    revision: str = ""  # on the Hub; without one, whichever this machine downloaded last
    checksum: str = ""  # of its files; empty until they have been looked at
    max_tokens: int = 0  # in place of the model's own limit
    question_prompt: str = ""  # these two are for a model that declares no prompts
    passage_prompt: str = ""
    difference: str = ""  # a file of fine-tuned changes to its weights; a bare name is one that askcourse ships

    @property
    def difference_file(self) -> Path | None:
        return SHIPPED / self.difference if self.difference else None

    @property
    def fingerprint(self) -> str:
        """CHECKSUM, or CHECKSUM-SETTINGS. A field that changes the model's results belongs in it."""
        settings = [self.max_tokens, self.question_prompt, self.passage_prompt]
        return f"{self.checksum}-{digest(settings)[:8]}" if self.checksum and any(settings) else self.checksum

    def checksum_on_disk(self) -> str:
        """Of the files as they are now; empty if this machine has no weights. Each state of them is read once."""
        try:
            if (folder := self._folder()) is None or not (files := _files_read(folder)):
                return ""
            return self.with_difference(_files_checksum(folder, files))
        except (OSError, ValueError, KeyError, TypeError):  # the files are being written, or are no model
            return ""

    def with_difference(self, base_checksum: str) -> str:
        """The checksum of the whole, from that of the public model."""
        if (file := self.difference_file) is None:
            return base_checksum
        return digest([base_checksum, _files_checksum(file.parent, [file])])

    def _folder(self) -> Path | None:
        if Path(self.name).is_dir() or Path(self.name).is_absolute():
            return Path(self.name)
        from huggingface_hub import try_to_load_from_cache

        # sentence-transformers takes a name without an owner to be one of its own, and has a cache variable too.
        owners = ("",) if "/" in self.name else ("", "sentence-transformers/", "cross-encoder/")
        caches = (os.environ.get("SENTENCE_TRANSFORMERS_HOME"), None)
        for owner, cache, file in itertools.product(owners, caches, ("modules.json", "config.json")):
            if isinstance(found := try_to_load_from_cache(owner + self.name, file, cache, self.revision or None), str):
                return Path(found).parent
        return None


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:16]


def cache_folder() -> Path:
    return user_cache_path("askcourse")


def _files_read(root: Path) -> list[Path]:
    modules = json.loads(listing.read_bytes()) if (listing := root / "modules.json").exists() else []
    folders = [root, *(folder for part in modules if part["path"] for folder in (root / part["path"]).glob("**"))]
    files: set[Path] = set()
    for folder in folders:
        names = os.listdir(folder)  # noqa: PTH208
        for choices in _FILES_READ:
            files.update(folder / name for name in next(filter(None, (fnmatch.filter(names, c) for c in choices)), ()))
    return sorted(files) if any(file.suffix in (".safetensors", ".bin") for file in files) else []


def _files_checksum(root: Path, files: list[Path]) -> str:
    stamps = [(file, file.stat()) for file in files]
    return _checksum(root, tuple((file, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in stamps))


@functools.lru_cache(maxsize=256)
def _checksum(root: Path, stamps: tuple[tuple[Path, int, int, int], ...]) -> str:
    note = cache_folder() / "checksums" / digest(stamps)
    with suppress(OSError):
        if len(noted := note.read_text()) == len(note.name):  # else another process is writing it
            return noted
    checksum = digest([(file.relative_to(root).as_posix(), file_checksum(file)) for file, *_ in stamps])
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(checksum)
    return checksum


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
