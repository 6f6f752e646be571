"""Folders that appear whole or not at all, and whose damage is noticed."""

import hashlib
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

MANIFEST = "manifest.json"


class Damaged(Exception):
    """The folder is missing, or is not as it was written."""


@contextmanager
def sealing(folder: Path, description: Mapping[str, Any]) -> Iterator[Path]:
    """Write into a draft beside the folder, then give it a manifest with checksums and move it into place."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".draft-"))
    try:
        yield draft
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        checksums = {path.relative_to(draft).as_posix(): _crc(path) for path in files}
        (draft / MANIFEST).write_text(json.dumps({**description, "checksums": checksums}, indent=1))
        for path in [*files, draft / MANIFEST]:
            with path.open("rb") as file:
                os.fsync(file.fileno())
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def verified(folder: Path) -> dict[str, Any]:
    """The folder's manifest, once every file matches it."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text())
        changed = [name for name, checksum in manifest["checksums"].items() if _crc(folder / name) != checksum]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise Damaged(f"{folder} cannot be read: {error}") from error
    if changed:
        raise Damaged(f"{folder / changed[0]} does not match its checksum")
    return manifest


def _crc(path: Path) -> int:
    """Enough to notice damage, and on a CPU with no SHA instructions five times as fast."""
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(2**20):
            checksum = zlib.crc32(piece, checksum)
    return checksum


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
