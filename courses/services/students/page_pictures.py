"""The cited page of a PDF as a picture, with the figures that its text lacks."""

import functools
import threading

from courses import access
from courses.models import Material, MaterialVersion
from courses.services.materials import upload_storage
from courses.services.students.citations import Source
from ragcore import Limits, SourceFile, Unavailable
from ragcore.ingest.reading import IsolatedReader

_LIMITS = Limits(seconds=20, memory_bytes=512 * 1024 * 1024)
_PATIENCE_SECONDS = 10
_one_at_a_time = threading.Lock()  # so that a class that opens its sources together starts one child, not thirty


def has_picture(source: Source) -> bool:
    return is_drawable(source.material) and source.page is not None and access.may_see_page(source.version, source.page)


def is_drawable(material: Material) -> bool:
    return material.name.lower().endswith(".pdf")


def picture_of(version: MaterialVersion, page: int | None) -> bytes:
    if not _one_at_a_time.acquire(timeout=_PATIENCE_SECONDS):
        raise Unavailable("Too many pages are being drawn. Try again in a moment.")
    try:
        return _drawn(str(version.file), version.checksum, page)
    finally:
        _one_at_a_time.release()


@functools.lru_cache(maxsize=64)
def _drawn(stored: str, checksum: str, page: int) -> bytes:
    with upload_storage.local_copy(stored) as path, IsolatedReader(keep_child=True) as reader:
        return reader.draw_page(SourceFile(path, path.name, limits=_LIMITS), page)
