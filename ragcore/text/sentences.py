"""Cuts text into sentences, and overlong pieces into parts that fit. All results are character spans."""

import re
from collections.abc import Callable, Iterator

import sentencex

Span = tuple[int, int]

_BARE_MARKER = re.compile(r"\W*+\w{0,2}+\W*+")  # "1." or "b)" belongs to what follows
_TITLE_OR_INITIAL = re.compile(r"\b(Dr|Prof|Mr|Mrs|Ms|St|vs|Ch|Fig|Eq|No|pp?|e\.g|i\.e|[A-Z])\.$")
_ENDS_IN_MAY = re.compile(r"\bMay\. (?=[A-Z])")  # sentencex takes the month for an abbreviation
_VISIBLE = re.compile(r"\S")
_NEAR = 1_000
_WINDOW = 5_000
_CUTS = [re.compile(cut) for cut in (r"\n\s*\n", r"\n", r"[;；|]\s*", r"[,:，、]\s+|[，、]", r"\s+")]


def sentence_spans(text: str, language: str) -> Iterator[Span]:
    """A line break always ends a sentence, since parsers keep only those that the author meant."""
    for line in re.finditer(r"\S(?:[^\n]*\S)?", text):
        start = line.start()
        boundaries = {*_boundaries(line[0], language), *(match.end() for match in _ENDS_IN_MAY.finditer(line[0]))}
        for boundary in sorted(boundaries):
            end = min(line.start() + boundary, line.end())
            # Only the text near the boundary is looked at, so that a long line costs no more than its length.
            sentence = text[max(start, end - _NEAR) : end].strip()
            following = found[0] if (found := _VISIBLE.search(text, end, line.end())) else ""
            unfinished = _BARE_MARKER.fullmatch(sentence) or _TITLE_OR_INITIAL.search(sentence[-8:])
            glued = text[end - 1] == "." and following == text[end : end + 1]  # as in .NET
            if following and not unfinished and not glued and not following.islower():
                yield _trimmed(text, start, end)
                start = end
        yield _trimmed(text, start, line.end())


def _boundaries(line: str, language: str) -> Iterator[int]:
    """A window at a time, since sentencex takes quadratic time over text that is not ASCII."""
    start = 0
    while start < len(line):
        window = line[start : start + _WINDOW]
        ends = [start + boundary["end_index"] for boundary in sentencex.get_sentence_boundaries(language, window)]
        is_last = start + _WINDOW >= len(line)
        yield from ends if is_last else ends[:-1]
        start = start + _WINDOW if is_last or len(ends) < 2 else max(ends[-2], start + 1)


def fitting_spans(text: str, span: Span, fits: Callable[[str], bool]) -> Iterator[Span]:
    """Halve the span at the strongest break near its middle until each part fits."""
    start, end = span
    if not text[start:end].strip():
        return
    if end - start <= 1 or fits(text[start:end]):
        yield span
        return
    middle, margin = (start + end) // 2, max(1, (end - start) // 6)
    breaks = ([match.end() for match in cut.finditer(text, start + margin, end - margin)] for cut in _CUTS)
    cut = min(next(filter(None, breaks), [middle]), key=lambda place: abs(place - middle))
    yield from fitting_spans(text, (start, start + len(text[start:cut].rstrip())), fits)
    yield from fitting_spans(text, (cut, end), fits)


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
