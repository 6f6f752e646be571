"""A source's item in the terms of a material."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from courses.models.materials import NAME_LENGTH, TITLE_LENGTH
from courses.services.materials.materials import clean_name
from courses.services.materials.source_rules import Origin
from courses.services.sources.calling import Call
from courses.services.students.addresses import checked_address
from ragcore import InvalidInput, SourceItem
from ragcore.index.atomic_folders import digest
from ragcore.ingest.archives import skip_reason
from ragcore.ingest.archives.names import safe_path, week_in

_ARCHIVES = (".7z", ".bz2", ".gz", ".imscc", ".mbz", ".rar", ".tar", ".tgz", ".xz", ".zip")
_ROOM_FOR_A_NUMBER = 10


@dataclass(frozen=True)
class Entry:
    item: SourceItem
    key: str
    stamp: str  # empty if the source cannot tell whether it changed
    described: dict[str, Any]  # JSON, by the material's fields
    origin: Origin

    @property
    def name(self) -> str:
        return self.described["name"]

    @property
    def why_skipped(self) -> str:
        is_archive = suffix_of(self.name) in _ARCHIVES
        return "An archive, which is unpacked only when it is uploaded." if is_archive else skip_reason(self.name) or ""


def entry_of(item: SourceItem, call: Call) -> Entry:
    name = clean_name(safe_path(item.name))[_ROOM_FOR_A_NUMBER - NAME_LENGTH :] or "Untitled"
    metadata = {key: clean_name(value) if isinstance(value, str) else value for key, value in item.metadata.items()}
    if "week" not in metadata and (week := week_in(str(metadata.get("module", "")), name)) is not None:
        metadata["week"] = week
    issued_at, access = _in_utc(item.issued_at), item.access
    described = {
        "name": name,
        "title": clean_name(item.title)[:TITLE_LENGTH],
        "source_url": _citable(item.url, call),
        "issued_at": issued_at and issued_at.isoformat(),
        "metadata": json.loads(json.dumps(metadata)),
    }
    times = {"release_at": _in_utc(access.release_at), "withdraw_at": _in_utc(access.withdraw_at)}
    origin = Origin(reason=call.safe(" ".join(access.reasons)), said={"staff_only": bool(access.reasons), **times})
    return Entry(item, digest(item.key), item.stamp and digest(item.stamp), described, origin)


def suffix_of(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _in_utc(moment: datetime | None) -> datetime | None:
    return moment and moment.astimezone(UTC)


def _citable(url: str, call: Call) -> str:
    try:
        return checked_address(url) if call.without_secrets(url) == url else ""
    except InvalidInput:
        return ""
