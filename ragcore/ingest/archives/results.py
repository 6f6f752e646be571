"""What unpacking an archive gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Entry:
    """A file to read as a material."""

    name: str  # its path below the archive: unique, and the same in the next export
    path: Path
    title: str = ""
    metadata: Mapping[str, str | int] = field(default_factory=dict)  # "module" and "week", where they are known
    staff_only: bool = False
    release_at: datetime | None = None
    withdraw_at: datetime | None = None
    reason: str = ""  # why it is staff-only
    export: tuple[str, ...] = ()  # the identities of the course export that holds it, if one does
    item: str = ""  # the LMS's id of the item that it belongs to, which outlasts a change of name
    warning: str = ""  # for the upload's report
    issued_at: datetime | None = None  # when the LMS says that it was last changed


@dataclass(frozen=True, slots=True)
class Export:
    """A whole course from an LMS. Two exports that share an identity are of the same course."""

    identities: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Skipped:
    name: str
    reason: str
    failed: bool = False  # it should have been read, and could not be


@dataclass(frozen=True, slots=True)
class Unpacked:
    entries: tuple[Entry, ...]
    skipped: tuple[Skipped, ...]
    exports: tuple[Export, ...] = ()
