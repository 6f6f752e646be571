"""Checks what a parser returned, and makes its text safe to store and to search."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ragcore.errors import PluginFault
from ragcore.values.documents import Block, BlockKind, Document, Locator

# These separate words, so dropping them would glue two words into one.
_LINE_BREAK = re.compile("\r\n|[\r\v\f\x85]")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean_text(text: str) -> str:
    text = _INVISIBLE.sub("", _LINE_BREAK.sub("\n", text))
    if _SURROGATE.search(text):
        # Two halves that belong together become their character; a lone half is dropped.
        text = _INVISIBLE.sub("", text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore"))
    return unicodedata.normalize("NFC", text)


def clean_document(document: object) -> Document:
    """Raises PluginFault for anything that the parser contract rules out."""
    checked = _expect(document, Document, "the result")
    blocks = (_clean_block(block) for block in _items(checked.blocks, "blocks"))
    return Document(
        blocks=tuple(block for block in blocks if block.text.strip()),
        title=" ".join(_text(checked.title, "the title").split()),
        warnings=_notes(checked.warnings, "warnings"),
        withheld=_notes(checked.withheld, "withheld"),
        unclear=tuple(dict.fromkeys(map(_clean_locator, _items(checked.unclear, "unclear")))),
    )


def _clean_block(block: object) -> Block:
    checked = _expect(block, Block, "a block")
    return Block(
        kind=_expect(checked.kind, BlockKind, "a block's kind"),
        text=_text(checked.text, "a block's text"),
        locator=_clean_locator(checked.locator),
        level=_expect(checked.level, int, "a block's level"),
        columns=_text(checked.columns, "a block's columns"),
    )


def _clean_locator(locator: object) -> Locator:
    places = _expect(locator, Locator, "a locator").as_dict()
    for name, value in places.items():
        is_text = name == "heading" or (name == "cell" and isinstance(value, str))
        places[name] = _text(value, f"a locator's {name}") if is_text else _expect(value, int, f"a locator's {name}")
    return Locator(**places)


def _notes(notes: object, what: str) -> tuple[str, ...]:
    texts = (_text(note, f"an item of {what}").strip() for note in _items(notes, what))
    return tuple(text for text in texts if text)


def _items(value: object, what: str) -> Sequence[object]:
    return value if isinstance(value, list) else _expect(value, tuple, what)


def _text(value: object, what: str) -> str:
    return clean_text(_expect(value, str, what))


def _expect(value: object, wanted: type, what: str) -> Any:
    if not isinstance(value, wanted):
        raise PluginFault(f"{what} must be {wanted.__name__}, not {type(value).__name__}")
    return value
