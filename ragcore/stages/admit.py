"""A bad question or filter is an error, not a low score."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ragcore.errors import InvalidInput
from ragcore.index.filters import Filter, compile_filter
from ragcore.run import Run

SHORTEST, LONGEST = 2, 2000
MOST_RESULTS = 50
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\u200b\ufeff]")


@dataclass(frozen=True)
class Question:
    text: str
    filters: Mapping[str, Any]
    passes: Filter | None
    typed: str = ""  # the whole message, with its line breaks


def admit(run: Run, text: object, filters: Mapping[str, Any] | None) -> Question:
    with run.trace.step("admit"):
        if not isinstance(text, str):
            raise InvalidInput("The question must be text.")
        typed, text = re.sub(r"[^\S\n]+", " ", _UNPRINTABLE.sub("", text)), tidied(text)
        if not text:
            raise InvalidInput("The question is blank.")
        if not SHORTEST <= len(text) <= LONGEST:
            fault = "too short" if len(text) < SHORTEST else "too long"
            raise InvalidInput(f"The question is {fault}: it needs {SHORTEST} to {LONGEST:,} characters.")
        passes = None if filters in (None, {}) else compile_filter(filters)
        return Question(text, filters or {}, passes, re.sub(r"\n\s*\n", "\n\n", typed))


def tidied(text: str) -> str:
    return " ".join(_UNPRINTABLE.sub("", text).split())


def admit_limit(limit: object) -> int:
    if type(limit) is not int or not 1 <= limit <= MOST_RESULTS:
        raise InvalidInput(f"The limit must be a whole number from 1 to {MOST_RESULTS}.")
    return limit
