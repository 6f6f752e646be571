"""A Canvas page: its settings, and the HTML of one that was made in the block editor."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ragcore.errors import ParseError
from ragcore.ingest.archives.access import Access, withheld
from ragcore.ingest.archives.lms.canvas import access_from
from ragcore.ingest.archives.lms.canvas_blocks import canvas_blocks_html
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
        return Page(page.get("title") or "", fields, canvas_blocks_html(page["block_editor"]["blocks"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ParseError(
            "This block-editor page cannot be read, so it is left out. Print it as a PDF and upload that."
        ) from error
