"""Holds a source's listing to its contract, and fetches its items."""

import hashlib
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ragcore.errors import PluginFault
from ragcore.extension.source_contract import Source, SourceItem, SourceRequest


def whole_listing(source: Source, request: SourceRequest) -> list[SourceItem]:
    """All of it or an error, so that half a listing is never acted on. Content that is at hand is its own stamp."""
    items: dict[str, SourceItem] = {}
    for item in source.items(request):
        if flaw := _flaw_of(item) or (item.key in items and f"the key {item.key!r:.80} twice"):
            raise PluginFault(f"The source '{source.name}' listed {flaw}. Tell its author.")
        stamp = hashlib.sha256(item.content).hexdigest() if isinstance(item.content, bytes) else item.stamp
        items[item.key] = replace(item, stamp=stamp)
    return list(items.values())


def _flaw_of(item: object) -> str:
    if not isinstance(item, SourceItem):
        return f"a {type(item).__name__} in place of a SourceItem"
    if not all(isinstance(text, str) and text for text in (item.key, item.name)):
        return "an item without a key or a name"
    if not (isinstance(item.content, bytes) or callable(item.content) or item.access.reasons):
        return f"{item.name!r:.80} with neither content nor a reason why it is hidden"
    times = (item.issued_at, item.access.release_at, item.access.withdraw_at)
    if any(time is not None and not (isinstance(time, datetime) and time.tzinfo) for time in times):
        return f"{item.name!r:.80} with a time that has no zone"
    return ""


def fetch(item: SourceItem, path: Path) -> None:
    path.write_bytes(item.content if isinstance(item.content, bytes) else b"")
    if callable(item.content):
        item.content(path)
