"""What the reader and its child process say to each other, as one line of JSON a message."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from ragcore.ingest.archives import Entry, Export, Skipped, Unpacked
from ragcore.values.documents import Limits, SourceFile

Message = dict[str, Any]


def encode(message: Message) -> bytes:
    return json.dumps(message, separators=(",", ":"), default=_plain).encode("ascii") + b"\n"


def _plain(value: object) -> object:
    if isinstance(value, Path):
        return str(value.absolute())  # the child has its own working directory
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, SourceFile | Unpacked):
        return asdict(value)
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


def source_from_json(data: Message) -> SourceFile:
    typed: Message = {"path": Path(data["path"]), "limits": Limits(**data["limits"])}
    return SourceFile(**data | typed)


def unpacked_from_json(data: Message) -> Unpacked:
    return Unpacked(
        tuple(map(_entry, data["entries"])),
        tuple(Skipped(**item) for item in data["skipped"]),
        tuple(Export(tuple(item["identities"])) for item in data["exports"]),
    )


def _entry(data: Message) -> Entry:
    times = ("release_at", "withdraw_at", "issued_at")
    typed: Message = {key: datetime.fromisoformat(data[key]) for key in times if data[key]}
    typed |= {"path": Path(data["path"]), "export": tuple(data["export"])}
    return Entry(**data | typed)
