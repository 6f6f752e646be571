"""Tells archives from documents, many of which are ZIP files too."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import PurePosixPath
from zipfile import ZipFile

from ragcore.ingest.archives.workspace import LimitExceeded, too_many_entries
from ragcore.values.documents import MEGABYTE, SourceFile

GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")
_UNSUPPORTED_MAGIC = (b"Rar!\x1a\x07", b"7z\xbc\xaf\x27\x1c")
_ARCHIVE_SUFFIXES = (".zip", ".imscc", ".mbz", ".tar", ".tgz", ".tar.gz")
_DOCUMENT_SUFFIX_LIST = (
    "docx docm dotx dotm pptx pptm ppsx ppsm potx xlsx xlsm xlsb xltx vsdx xps oxps epub odt ott odp otp ods ots odg "
    "pages key numbers h5p ggb sb3 mlx slx kmz jar apk whl npz"
)
_DOCUMENT_SUFFIXES = {f".{suffix}" for suffix in _DOCUMENT_SUFFIX_LIST.split()}
_DOCUMENT_MEMBERS = {"[Content_Types].xml", "META-INF/container.xml", "META-INF/manifest.xml", "Index/Document.iwa"}
_DIRECTORY_BYTES_AN_ENTRY = 512


class Format(Enum):
    ZIP = auto()
    TAR = auto()
    UNSUPPORTED = auto()


def looks_like_archive(source: SourceFile) -> bool:
    """Whether `unpack` would take the file. A damaged archive counts, so that `unpack` can say what is wrong."""
    return archive_format(source) is not None


def may_be_archive(name: str, head: bytes) -> bool:
    """As far as the name and first bytes tell."""
    if not head or head.startswith(b"%PDF-") or PurePosixPath(name).suffix.lower() in _DOCUMENT_SUFFIXES:
        return False
    named_as_archive = name.lower().endswith(_ARCHIVE_SUFFIXES)
    return named_as_archive or head.startswith(_ZIP_MAGIC + _UNSUPPORTED_MAGIC) or _starts_tar(head)


def archive_format(source: SourceFile) -> Format | None:
    try:
        head = source.head()
    except (OSError, ValueError):
        return None
    if not may_be_archive(source.name, head):
        return None
    if head.startswith(_UNSUPPORTED_MAGIC):
        return Format.UNSUPPORTED
    if _starts_tar(head):
        return Format.TAR
    named_as_archive = source.name.lower().endswith(_ARCHIVE_SUFFIXES)
    if named_as_archive and head.startswith(GZIP_MAGIC):
        return Format.TAR
    return Format.ZIP if _is_zip_of_files(source, if_damaged=named_as_archive) else None


def _starts_tar(head: bytes) -> bool:
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(head, 512)
        except zlib.error:
            return False
    return head[257:265] in (b"ustar\x0000", b"ustar  \x00")


def _is_zip_of_files(source: SourceFile, if_damaged: bool) -> bool:
    try:
        with open_zip(source) as archive:
            names = set(archive.namelist())
    except LimitExceeded:
        return True
    except Exception:  # zipfile raises many kinds on damaged input
        return if_damaged
    return not (names & _DOCUMENT_MEMBERS or ("mimetype" in names and "content.xml" in names))


@contextmanager
def open_zip(source: SourceFile) -> Iterator[ZipFile]:
    """ZipFile loads its whole directory in one read, so refusing that read stops a huge one at no cost."""
    largest_read = 2 * MEGABYTE + source.limits.archive_entries * _DIRECTORY_BYTES_AN_ENTRY

    class Guarded(io.BufferedReader):
        def read(self, size: int | None = -1, /) -> bytes:
            if size is not None and size > largest_read:
                raise too_many_entries(source.limits)
            return super().read(size)

    with Guarded(io.FileIO(source.path)) as file, ZipFile(file) as archive:
        yield archive
