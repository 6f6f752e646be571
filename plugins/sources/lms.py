"""What the Canvas and Moodle sources have in common."""

import functools
import re
from html import escape, unescape
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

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


def name_from(title: str) -> str:
    """One part of a path."""
    return " ".join(title.replace("/", "-").replace("\\", "-").split())[:_NAME_LENGTH].strip(". ~") or "Untitled"


def page_of(title: str, body: str) -> bytes:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    return f"<!DOCTYPE html>\n<html><head>{head}</head><body>\n{body}\n</body></html>\n".encode(errors="replace")
