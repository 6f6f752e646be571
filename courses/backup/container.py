"""The backup file: a ZIP of tables and uploads, with a manifest that holds their checksums. This is a stored format."""

import hashlib
import os
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from pydantic import BaseModel

from ragcore import InvalidInput

FORMAT = 1
MANIFEST = "manifest.json"


class Table(BaseModel):
    columns: list[str]
    rows: int
    last_id: int | None  # the highest that was ever given out
    checksum: str


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    created_at: datetime
    secret_key: str
    migrations: list[tuple[str, str]]  # the last of each app
    tables: dict[str, Table]  # by the model's label
    uploads: dict[str, str]  # checksums, by name in the storage


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def upload_member(name: str) -> str:
    return f"uploads/{name}"


@contextmanager
def private_draft(path: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes this path's place once it is whole."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def creating(path: Path) -> Iterator[zipfile.ZipFile]:
    with private_draft(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        yield archive


def write_member(archive: zipfile.ZipFile, name: str, chunks: Iterable[bytes]) -> str:
    """Returns its checksum."""
    checksum = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            checksum.update(chunk)
            member.write(chunk)
    return checksum.hexdigest()


def checksum_of(file: IO[bytes]) -> str:
    checksum = hashlib.sha256()
    while chunk := file.read(1 << 20):
        checksum.update(chunk)
    return checksum.hexdigest()


def verified_manifest(path: Path) -> Manifest:
    """The manifest, once everything that it lists has been read and found whole."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _verify(archive, path)
        except InvalidInput:
            raise
        except Exception as error:  # zipfile raises many kinds on damaged input
            raise InvalidInput(f"{path} is damaged, or is not a backup of askcourse.") from error


def _verify(archive: zipfile.ZipFile, path: Path) -> Manifest:
    text = archive.read(MANIFEST)
    if _Versioned.model_validate_json(text).format > FORMAT:
        raise made_by_a_newer_release(path)
    manifest = Manifest.model_validate_json(text)
    checksums = {table_member(label): table.checksum for label, table in manifest.tables.items()}
    checksums |= {upload_member(name): checksum for name, checksum in manifest.uploads.items()}
    for name, checksum in checksums.items():
        with archive.open(name) as member:
            if checksum_of(member) != checksum:
                raise InvalidInput(f"{path} is damaged: {name} does not match its checksum.")
    return manifest


def made_by_a_newer_release(path: Path) -> InvalidInput:
    return InvalidInput(f"{path} was made by a newer askcourse. Upgrade this one first.")


def is_backup(path: Path) -> bool:
    """Whether it looks like one. Nothing is verified."""
    try:
        with zipfile.ZipFile(path) as archive:
            return table_member("courses.course") in archive.namelist()
    except zipfile.BadZipFile:
        return False
