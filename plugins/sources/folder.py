"""Mirrors a folder on the server."""

import functools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from ragcore import Access, InvalidInput, Source, SourceError, SourceItem, SourceRequest

FRONT_MATTER_BYTES = 16_000
_PAGES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".html")
_FRONT_MATTER = re.compile(rb"(?s)(?:\xef\xbb\xbf)?\s*(---|\+\+\+)(.*?)(?:\n\1|\Z)")
_DRAFT = re.compile(rb"""(?im)^(draft *[:=] *["']?(true|yes)|published *[:=] *["']?(false|no))\b""")


class FolderSource(Source):
    """The files in a folder on the server, such as a git checkout."""

    name = "folder"
    label = "Folder on the server"
    address_help = "The folder's full path. It must lie below one that the operator allows."

    def checked_address(self, request: SourceRequest) -> str:
        if not request.folders:
            raise InvalidInput("Ask the operator to add this folder, or to allow it in ASKCOURSE_SOURCE_FOLDERS.")
        given = Path(request.address.replace("\0", ""))
        if not given.is_absolute() or not any(_lies_below(given, root) for root in request.folders):
            allowed = " or ".join(map(str, request.folders))
            raise InvalidInput(f"Give the full path of a folder below {allowed}, with no part that starts with a dot.")
        return str(given)

    def items(self, request: SourceRequest) -> list[SourceItem]:
        try:
            top = Path(os.path.realpath(self.checked_address(request)))
            items = list(_files(top, top, request))
            if any((folder / ".git").exists() for folder in (top, *top.parents)):  # its files date from the checkout
                items = [replace(item, issued_at=None) for item in items]
        except InvalidInput:
            why = (
                "Ask the operator to add it again, or to name a folder that it lies below in ASKCOURSE_SOURCE_FOLDERS."
            )
            raise SourceError(
                f"{request.address} no longer leads to an allowed folder. {why}", permanent=True
            ) from None
        except OSError as error:
            raise SourceError(f"{error.filename} cannot be read ({error.strerror}). Is it mounted?") from None
        if not items:
            raise SourceError(f"{request.address} is empty. Is it mounted? To drop its materials, remove the source.")
        return items


def _lies_below(path: Path, top: Path) -> bool:
    """Wherever links lead, and in no dot-folder such as .git."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(top) and not any(part.startswith(".") for part in real.relative_to(top).parts)


def _files(folder: Path, top: Path, request: SourceRequest) -> Iterator[SourceItem]:
    for path in sorted(folder.iterdir()):
        name = os.fsencode(path.relative_to(top)).decode(errors="replace")
        if path.name.startswith("."):
            continue
        if path.is_symlink() and not (path.is_file() and _lies_below(path, top)):
            request.warn(f"{name} is a link to something other than a file of this folder, and is not followed.")
        elif path.is_dir():
            yield from _files(path, top, request)
        elif path.is_file():
            facts = path.stat()
            stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
            changed = datetime.fromtimestamp(facts.st_mtime, UTC)
            access = Access(("It is marked as a draft.",) if _is_draft(path, name) else ())
            yield SourceItem(name, name, functools.partial(_copy, path, top), stamp, issued_at=changed, access=access)


def _is_draft(path: Path, name: str) -> bool:
    """As Jekyll, Hugo and Quarto mark what they do not publish."""
    if "_drafts" in Path(name).parts:
        return True
    if path.suffix.lower() not in _PAGES:
        return False
    with suppress(PermissionError), path.open("rb") as file:  # then fetching it fails too, and it alone
        front = _FRONT_MATTER.match(file.read(FRONT_MATTER_BYTES))
        return bool(front and _DRAFT.search(front[2]))
    return False


def _copy(path: Path, top: Path, to: Path) -> None:
    if not _lies_below(path, top):
        raise SourceError("It has become a link that leads out of the folder.")
    shutil.copyfile(path, to)
