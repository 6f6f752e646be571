"""Cuts a model's reply into sentences as it arrives, each with the numbers of the passages that it cites."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

_NUMBERS = r"[\[【]\d{1,3}(?:\s*,\s*\d{1,3})*[\]】]"
_MARKER = re.compile(rf"(\w*)(\s*)({_NUMBERS})")
# A sentence is over only once the next has begun, since its citation may follow its full stop.
_END = re.compile(
    rf"(?:[.!?।؟][\"”’)*]*(?:\s*{_NUMBERS})*\.?\s+|[。！？](?:\s*{_NUMBERS})*\s*|\n\s*)(?=[^\s\[【])",
)
_UNFINISHED = re.compile(r"(?:^\W*\w{1,2}|\b(?:Dr|Prof|Mrs?|Ms|St|vs|Ch|Fig|Eq|No|Nr|e\.g|i\.e|z\. ?B|ca|bzw))\.\s+$")
_ABBREVIATION_OR_ORDINAL = re.compile(r"(?:\b[A-Z][a-z]+\.? [A-Z]|\b(?:am|den|dem|der|vom|zum) \d{1,2})\.\s+$")
_CLOSED = re.compile(rf"(?:[.!?।؟。！？][\"”’)*]*(?:\s*{_NUMBERS})*|{_NUMBERS}\.)\s*$")
_DECORATION = re.compile(r"^(?:[-*•#>]+|\d{1,2}[.)])\s+|(?<!\S)\*\*(?=\w)|(?<=[\w%.])\*\*(?![\w(])")
# "Yes" and "No" go, because nothing can check them; what follows has to say it.
_PREAMBLE = re.compile(
    r"^(?:(?:yes|no|answer|hint)[,:!.] *|(?:according to|based on) (?:the )?(?:\w+ )?(?:passages?|materials?|text) ?, |"
    r"the (?:passages?|materials?|text) (?:says?|states?) that )+",
    re.I,
)


@dataclass(frozen=True)
class Written:
    text: str
    cites: tuple[int, ...]


def sentences(pieces: Iterable[str], source: str, cut_short: Callable[[], bool]) -> Iterator[Written]:
    """`source` is the text that the model was given, by which `items[1]` is told from a citation."""
    held = ""
    for piece in pieces:
        held += piece
        while end := _first_end(held):
            yield from _written(held[:end], source)
            held = held[end:]
    if not cut_short() or _CLOSED.search(held):  # half a sentence may say the opposite of the whole
        yield from _written(held, source)


def _first_end(text: str) -> int:
    for end in _END.finditer(text):
        before, following = text[: end.end()], text[end.end()]
        runs_on = _UNFINISHED.search(before) or _ABBREVIATION_OR_ORDINAL.search(before) or following.islower()
        numbered = following.isdigit() and re.search(r"\b[A-Za-z]{1,4}\.\s+$", before)  # as in "Oct. 14"
        if "\n" in end[0] or not (runs_on or numbered):
            return end.end()
    return 0


def _written(text: str, source: str) -> Iterator[Written]:
    cites: list[int] = []

    def take(marker: re.Match[str]) -> str:
        word, space, numbers = marker.groups()
        if (word and not space and marker[0] in source) or ("," in numbers and numbers in source):
            return marker[0]
        cites.extend(map(int, re.findall(r"\d+", numbers)))
        return word

    text = _DECORATION.sub("", " ".join(_MARKER.sub(take, text).split()))
    if (plain := _PREAMBLE.sub("", text)) != text:
        text = plain[:1].upper() + plain[1:]
    if re.search(r"\w", text):
        yield Written(text, tuple(dict.fromkeys(cites)))
