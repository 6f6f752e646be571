"""The files in a ZIP or tar archive, by safe name."""

import gzip
import stat
import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from ragcore.errors import ParseError
from ragcore.ingest.archives.detection import GZIP_MAGIC, Format, open_zip
from ragcore.ingest.archives.names import safe_path, unique_name, zip_names
from ragcore.ingest.archives.skipping import skip_reason
from ragcore.ingest.archives.workspace import Workspace
from ragcore.values.documents import MEGABYTE, SourceFile

_ENCRYPTED_FLAG = 0x1
_LONGEST_ZIP_END = 22 + 0xFFFF
_DAMAGED_ARCHIVE = "The archive is damaged, cut off or not an archive at all. Export or download it again."
_DAMAGED_MEMBER = "The file is damaged inside the archive. Export or pack it again."


class Members:
    def __init__(
        self,
        extractors: dict[str, Callable[[], Path]],
        links: frozenset[str] = frozenset(),
        guessed: frozenset[str] = frozenset(),
    ) -> None:
        self._extractors = extractors
        self.links = links  # symbolic links and devices, which are never followed or made
        self.guessed = guessed  # names whose encoding was guessed

    def __iter__(self) -> Iterator[str]:
        return iter(self._extractors)

    def __contains__(self, name: str) -> bool:
        return name in self._extractors

    def extract(self, name: str) -> Path:
        """Where the member was written, or a ParseError that says why it could not be."""
        if name not in self._extractors:
            raise ParseError("The export lists this file but does not contain it. Export again, with files included.")
        return self._extractors[name]()

    def below(self, folder: str) -> "Members":
        """`folder` ends with a slash, or is empty."""
        found = {name[len(folder) :]: get for name, get in self._extractors.items() if name.startswith(folder)}
        return Members(found)


@contextmanager
def open_members(source: SourceFile, kind: Format, workspace: Workspace) -> Iterator[Members]:
    if kind is Format.UNSUPPORTED:
        raise ParseError("RAR and 7z archives are not supported. Pack the files as a ZIP and upload that.")
    with ExitStack() as stack:
        if kind is Format.ZIP:
            with _damage_as(_DAMAGED_ARCHIVE):
                archive = stack.enter_context(open_zip(source))
                _check_zip_directory(source.path, len(archive.infolist()))
            yield _zip_members(archive, source.language, workspace)
        else:
            file: IO[bytes] | gzip.GzipFile = stack.enter_context(source.path.open("rb"))
            if source.head(2) == GZIP_MAGIC:
                file = stack.enter_context(gzip.GzipFile(fileobj=file))
            yield _tar_members(file, workspace)


def read_chunks(file: IO[bytes] | gzip.GzipFile, damage: str = _DAMAGED_MEMBER) -> Iterator[bytes]:
    while True:
        with _damage_as(damage):
            chunk = file.read(MEGABYTE)
        if not chunk:
            return
        yield chunk


@contextmanager
def _damage_as(message: str) -> Iterator[None]:
    """Wraps reading only, so that a full disk is never blamed on the archive."""
    try:
        yield
    except (ParseError, MemoryError):
        raise
    except NotImplementedError as error:
        raise ParseError(
            "It is packed with a method that is not supported. Pack it again as an ordinary (Deflate) ZIP."
        ) from error
    except Exception as error:  # the decompressors raise many kinds on damaged input
        raise ParseError(message) from error


def _check_zip_directory(path: Path, found: int) -> None:
    """A damaged length in the directory makes zipfile pass over entries, which only the closing count betrays."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_ZIP_END))
        end_record = file.read().rpartition(b"PK\x05\x06")[2]
    declared = int.from_bytes(end_record[6:8], "little")
    if found < declared < 0xFFFF:  # the largest value means that the count is elsewhere
        raise ParseError(_DAMAGED_ARCHIVE)


def _zip_members(archive: ZipFile, language: str, workspace: Workspace) -> Members:
    infos = archive.infolist()
    workspace.count_entries(len(infos))
    extractors: dict[str, Callable[[], Path]] = {}
    links, guessed, declared_bytes = set(), set(), 0
    for info, (given_name, is_guess) in zip(infos, zip_names(infos, language), strict=True):
        if given_name.endswith(("/", "\\")):
            continue
        name = unique_name(safe_path(given_name) or "Untitled", extractors)
        if stat.S_ISLNK(info.external_attr >> 16):
            links.add(name)
            continue
        if is_guess:
            guessed.add(name)
        extractors[name] = cache(partial(_extract_from_zip, archive, info, workspace))
        if info.file_size <= workspace.limits.file_bytes and not skip_reason(name):
            declared_bytes += info.file_size
    workspace.expect_bytes(declared_bytes)
    return Members(extractors, frozenset(links), frozenset(guessed))


def _extract_from_zip(archive: ZipFile, info: ZipInfo, workspace: Workspace) -> Path:
    if info.flag_bits & _ENCRYPTED_FLAG:
        raise ParseError("The file is encrypted. Pack it again without a password.")
    if info.file_size > workspace.limits.file_bytes:
        workspace.refuse_large_member()
    with _damage_as(_DAMAGED_MEMBER):
        file = archive.open(info)
    with file:
        return workspace.write(read_chunks(file))


def _tar_members(file: IO[bytes] | gzip.GzipFile, workspace: Workspace) -> Members:
    """A compressed tar can only be read from start to end, so every member is written out at once."""
    extractors: dict[str, Callable[[], Path]] = {}
    links = set()
    for info, content in _walk_tar(file):
        workspace.count_entries(1)
        name = unique_name(safe_path(info.name) or "Untitled", extractors)
        if content is None:
            if not info.isdir():
                links.add(name)
        elif info.size > workspace.limits.file_bytes:
            workspace.count_bytes(info.size)  # passing over it takes as long as unpacking it
            extractors[name] = workspace.refuse_large_member
        else:
            extractors[name] = partial(Path, workspace.write(read_chunks(content, _DAMAGED_ARCHIVE)))
    _check_tar_end(file, workspace)
    return Members(extractors, frozenset(links))


def _walk_tar(file: IO[bytes] | gzip.GzipFile) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    with _damage_as(_DAMAGED_ARCHIVE), tarfile.open(fileobj=file, mode="r:", encoding="utf-8", errors="replace") as tar:
        for info in tar:
            if info.size < 0:
                raise ParseError(_DAMAGED_ARCHIVE)
            yield info, tar.extractfile(info) if info.isreg() else None


def _check_tar_end(file: IO[bytes] | gzip.GzipFile, workspace: Workspace) -> None:
    """tarfile stops at a damaged header as if at the end, and gzip checks its sum only after the last byte."""
    padding = 0
    for chunk in read_chunks(file, _DAMAGED_ARCHIVE):
        if chunk.strip(b"\0"):
            raise ParseError(_DAMAGED_ARCHIVE)
        workspace.expect_bytes(padding)
        padding += len(chunk)
    if not padding:
        raise ParseError(_DAMAGED_ARCHIVE)
