"""Uploaded files, kept through Django's storage API under names of our own."""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.utils import timezone

from courses.models import Course, MaterialVersion

STRAY_AFTER = timedelta(days=1)  # no upload is still on its way to the database by then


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


def discard_strays(course: Course) -> None:
    """Delete what a process that was killed had stored, or had not yet deleted, and no row names."""
    with suppress(OSError, NotImplementedError):
        stored = {f"{course.pk}/{name}" for name in default_storage.listdir(str(course.pk))[1]}
        stored -= set(MaterialVersion.objects.filter(material__course=course).values_list("file", flat=True))
        stored -= set(course.archives.values_list("file", flat=True))
        discard(name for name in stored if default_storage.get_modified_time(name) < timezone.now() - STRAY_AFTER)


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
