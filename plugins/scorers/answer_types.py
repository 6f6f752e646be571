"""Whether a text has the sort of thing that an English question asks for."""

import re

_NUMBER = r"(?<![a-z\d])\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|half|twice|no|none)\b"
_TIME = r"\b(\w*days?|\w*week\w*|month|year|century|term|semester|noon|morning|\w*night|when|after|before)\b"
_ANSWER_TYPES = [
    (re.compile(asks, re.I), re.compile(gives, re.I))
    for asks, gives in {
        r"^\W*when (is|are|will|was|were|did)\b|\bwhat (time|date|day|year)s?\b": rf"(?<!room )\b\d|{_TIME}",
        r"\bhow (many|much|long)\b|\bwhat percent": _NUMBER,
    }.items()
]


def lacks_what_is_asked(question: str, text: str) -> bool:
    """Whether the question wants a time or a number, and the text has none."""
    return any(asks.search(question) and not gives.search(text) for asks, gives in _ANSWER_TYPES)
