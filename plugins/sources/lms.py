"""What the Canvas and Moodle sources have in common."""

import functools
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError
from selectolax.lexbor import LexborHTMLParser

from plugins.parsers.markup.html_pruning import prune
from ragcore import Access, SourceError

T = TypeVar("T")
_NAME_LENGTH = 100


class Record(BaseModel):
    """The fields that we read of an LMS's JSON. The others, such as students' names, are dropped here."""

    model_config = ConfigDict(frozen=True, defer_build=True)


_adapter: Any = functools.cache(TypeAdapter)


def parsed(shape: type[T], data: Any, what: str) -> T:
    try:
        return _adapter(shape).validate_python(data)
    except ValidationError as error:  # whose own words quote the data
        place = ".".join(map(str, error.errors()[0]["loc"])) or "the whole"
        raise SourceError(f"{what} has an unexpected form (at {place}), so nothing was changed.") from None


def withheld_if(condition: object, reason: str) -> Access:
    return Access((reason,) if condition else ())


def has_text(markup: str) -> bool:
    """Whether HTML holds more than pictures and embedded players."""
    return bool(plain_text(markup))


def plain_text(markup: str) -> str:
    return " ".join(unescape(re.sub(r"<[^<>]*>", "", markup)).split())


def addresses_in(markup: str) -> Iterator[tuple[str, bool]]:
    """All that HTML links to or embeds, and then once more, with True, what a reader can see of it."""
    tree = LexborHTMLParser(markup)
    for frame in tree.css("iframe[src]"):  # which pruning would take out, though it shows a file
        shown = tree.create_node("embed")
        for name, value in frame.attributes.items():
            shown.attrs[name] = value or ""
        frame.replace_with(shown)
    for is_pruned in (False, True):
        if is_pruned:
            prune(tree)
        for node in tree.css("[href], [src], object[data]"):
            address = next(filter(None, map(node.attributes.get, ("href", "src", "data"))), "")
            # Deleting a link's text in an LMS's editor can leave the link behind.
            yield address, is_pruned and bool(node.tag != "a" or node.text().strip() or node.css_first("img"))


def name_from(title: str) -> str:
    """One part of a path."""
    return " ".join(title.replace("/", "-").replace("\\", "-").split())[:_NAME_LENGTH].strip(". ~") or "Untitled"


def page_of(title: str, body: str) -> bytes:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    return f"<!DOCTYPE html>\n<html><head>{head}</head><body>\n{body}\n</body></html>\n".encode(errors="replace")
