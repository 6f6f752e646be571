"""Uploaded files, kept through Django's storage API under names of our own."""

import shutil
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.utils import timezone

from courses.models import Course, MaterialVersion
from ragcore import AskcourseError, Unavailable

STRAY_AFTER = timedelta(days=1)  # no upload is still on its way to the database by then


class StorageDown(Unavailable):
    """No fault of any file."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"The storage for uploads cannot be used ({error.strerror or error}). Try again later.")


class FileLost(AskcourseError):
    def __init__(self) -> None:
        super().__init__("Its file is missing from the storage for uploads. Please upload the file again.")


def keep(course: Course, path: Path) -> str:
    name = f"{course.pk}/{uuid.uuid4().hex}"
    with path.open("rb") as file:
        try:
            return default_storage.save(name, File(file))
        except BaseException as error:
            with suppress(OSError):
                default_storage.delete(name)
            if isinstance(error, OSError):
                raise StorageDown(error) from error
            raise


def holds(name: str) -> bool:
    try:
        return default_storage.exists(name)
    except OSError as error:
        raise StorageDown(error) from error


def discard(names: Iterable[str]) -> None:
    """Delete those that no version uses any more, once the change that freed them is committed."""
    candidates = set(filter(None, names))

    def delete() -> None:
        for name in candidates:
            if not MaterialVersion.objects.filter(file=name).exists():
                with suppress(OSError):  # `discard_strays` makes up for it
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
    is_local = isinstance(default_storage, FileSystemStorage)
    with ExitStack() as stack:
        try:
            stored = stack.enter_context(default_storage.open(name))
            path = Path(default_storage.path(name)) if is_local else stack.enter_context(spooled(stored))
        except FileNotFoundError as error:
            if is_local and not Path(default_storage.path(name)).parent.is_dir():  # a share that is not mounted
                raise StorageDown(error) from error
            raise FileLost from error
        except OSError as error:
            raise StorageDown(error) from error
        yield path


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
