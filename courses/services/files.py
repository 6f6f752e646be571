"""Uploaded files, kept through Django's storage API under names of our own."""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction

from courses.models import Course, MaterialVersion


def keep(course: Course, path: Path) -> str:
    name = f"{course.pk}/{uuid.uuid4().hex}"
    with path.open("rb") as file:
        try:
            return default_storage.save(name, File(file))
        except BaseException:
            default_storage.delete(name)
            raise


def discard(names: Iterable[str]) -> None:
    """Delete those that no version uses any more, once the change that freed them is committed."""
    candidates = set(filter(None, names))

    def delete() -> None:
        for name in candidates:
            if not MaterialVersion.objects.filter(file=name).exists():
                default_storage.delete(name)

    transaction.on_commit(delete)


@contextmanager
def local_copy(name: str) -> Iterator[Path]:
    """A path to a kept file, wherever the storage holds it."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(default_storage.path(name))
        return
    with default_storage.open(name) as stored, spooled(stored) as copy:
        yield copy


@contextmanager
def spooled(file: File) -> Iterator[Path]:
    """A path to an open file, such as an upload."""
    if hasattr(file, "temporary_file_path"):
        yield Path(file.temporary_file_path())
        return
    with tempfile.NamedTemporaryFile(prefix="askcourse-") as copy:
        file.seek(0)
        shutil.copyfileobj(file, copy)
        copy.flush()
        yield Path(copy.name)
