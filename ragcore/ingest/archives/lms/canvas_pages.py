"""A Canvas page: its settings, and the HTML of one that was made in the block editor."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ragcore.errors import ParseError
from ragcore.ingest.archives.access import Access, withheld
from ragcore.ingest.archives.lms.canvas import access_from
from ragcore.ingest.archives.lms.markup import read_html, title_of


@dataclass(frozen=True)
class Page:
    title: str
    fields: Mapping[str, str]
    markup: str

    @property
    def access(self) -> Access:
        access = access_from(self.fields, "The page")
        if self.fields.get("assignment_identifier"):
            access &= withheld("The page is part of a mastery path, which only some students follow.")
        return access


def html_page(path: Path) -> Page:
    markup = path.read_text("utf-8", "replace")
    root = read_html(markup)
    fields = {meta.get("name", ""): meta.get("content", "").strip() for meta in root.iter("meta")}
    return Page(title_of(root, ".//title"), fields, markup)


def block_editor_page(path: Path) -> Page:
    try:
        page = json.loads(path.read_bytes())
        fields = {name: str(value or "") for name, value in page["meta"].items()}
        blocks = page["block_editor"]["blocks"]
        nodes = json.loads(blocks) if isinstance(blocks, str) else blocks
        return Page(page.get("title") or "", fields, "\n".join(_blocks_as_html(nodes, "ROOT")))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ParseError(
            "This block-editor page cannot be read, so it is left out. Print it as a PDF and upload that."
        ) from error


def _blocks_as_html(nodes: dict[str, Any], identifier: str) -> Iterator[str]:
    """The editor keeps a tree of blocks by id. Each is taken out as it is read, so none is read twice."""
    node = nodes.pop(identifier)
    if node.get("hidden"):
        return
    texts = {name: value for name, value in (node.get("props") or {}).items() if isinstance(value, str)}
    tag = level if re.fullmatch("h[1-6]", level := texts.get("level", "")) else "div"
    yield from (f"<{tag}>{texts[name]}</{tag}>" for name in ("title", "text", "content") if name in texts)
    yield from (f'<embed src="{html.escape(texts[name])}">' for name in ("href", "src") if name in texts)
    for child in [*(node.get("nodes") or ()), *(node.get("linkedNodes") or {}).values()]:
        yield from _blocks_as_html(nodes, child)
