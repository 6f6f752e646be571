"""Which lines belong together because the text only wrapped."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from plugins.parsers.pdf.layout.lines import BULLETS, NUMBER
from plugins.parsers.pdf.model import Line, Table

BULLET = re.compile(rf"[{BULLETS}]\s*(?=\S)|[*∗–—−-]\s+(?=\S)")
NUMBERED = re.compile(rf"(?:{NUMBER})\s+(?=\S)")
LABEL = re.compile(r"[^\W\d][^:.,;]{0,40}:(?:\s|$)")
DIVIDER = re.compile(r"(?:[-–—_=*~•] ?){4,}")
_CLAUSE_END = re.compile(r"[.!?:。！？؟।][\"'”’)\]]*$")
_LEADER = re.compile(r"(?:\. ?){5,}\s*\w+$")
_ADDRESS = re.compile(r"https?:|www\.|\S+@")
_OPEN_END = re.compile(r"(?:,|\w-|\b(?:the|of|and|or|to|in|for|with|by|on|at|an|is|are))$")

Paragraph = list[Line]


class Spacing:
    """The usual distance between the lines of a paragraph, in font sizes."""

    def __init__(self, lines: list[Line]) -> None:
        pitches: defaultdict[int, Counter[float]] = defaultdict(Counter)
        closest = 1.6
        for before, line in pairwise(lines):
            pitch = round((line.base - before.base) / line.size, 1)
            if (line.page, line.region) == (before.page, before.region) and 0.9 < pitch < 2.7:
                closest = min(closest, max(pitch, 1.2))
                if _is_full(before, line) and not _CLAUSE_END.search(before.text[-4:]) and _runs_on(line):
                    pitches[line.page][pitch] += 1
                    pitches[0][pitch] += 1
        self._usual = pitches[0].most_common(1)[0][0] if pitches else closest
        self._by_page = {page: found.most_common(1)[0][0] for page, found in pitches.items() if found.total() > 2}

    def is_close(self, before: Line, line: Line, usual: float | None = None) -> bool:
        usual = usual or self._by_page.get(line.page, self._usual)
        same_place = (line.page, line.region) == (before.page, before.region)
        return same_place and line.base - before.base < (usual + 0.25) * max(line.size, before.size)


def paragraphs_of(items: list[Line | Table], spacing: Spacing) -> list[Paragraph | Table]:
    found: list[Paragraph | Table] = []
    for item in items:
        if isinstance(item, Table):
            found.append(item)
        elif (paragraph := _open_paragraph(found, item)) and _wraps(paragraph, item, spacing):
            paragraph.append(item)
        else:
            found.append([item])
    return [item for item in found if isinstance(item, Table) or item[0].mono or not DIVIDER.fullmatch(item[0].text)]


def _open_paragraph(found: list[Paragraph | Table], line: Line) -> Paragraph | None:
    """The paragraph that the line may go on with: the last one, or the one before a page's footnotes."""
    for item in reversed(found[-6:]):
        if isinstance(item, Table):
            return None
        last = item[-1]
        if (last.page, last.region) == (line.page, line.region) or last.size > 0.92 * line.size:
            return item if item is found[-1] or _runs_on(line) else None
    return None


def _runs_on(line: Line) -> bool:
    """Whether the line starts as no sentence would. In a script with no capitals, any line may."""
    first = line.text[0]
    return first.isalpha() and not first.isupper() and not NUMBERED.match(line.text)


def _is_full(before: Line, line: Line, right: float | None = None) -> bool:
    """Whether the line's first word had no room on the line before."""
    width = before.size if "\u2e80" < line.text[0] < "\uac00" else line.first_word
    return before.x1 + width + 0.6 * before.size > (right or before.right)


def _wraps(paragraph: Paragraph, line: Line, spacing: Spacing) -> bool:
    before, size = paragraph[-1], line.size
    if abs(before.size - size) > 0.13 * size or BULLET.match(line.text) or _LEADER.search(before.text[-30:]):
        return False
    full, ended = _is_full(before, line), bool(_CLAUSE_END.search(before.text[-4:]))
    runs_on = not ended and line.text[0].islower() and _runs_on(line) and not _ADDRESS.match(line.text)
    if (line.mono or before.mono) and not (full and len(before.text) > 40 and _is_prose_in(paragraph, line)):
        return False
    if any(one.formula and one.x0 > one.left + 2 * size and not (full and runs_on) for one in (before, line)):
        return False
    if DIVIDER.fullmatch(before.text) or DIVIDER.fullmatch(line.text):
        return False
    if NUMBERED.match(line.text) and not _only_looks_numbered(paragraph, line, full and not ended):
        return False
    if (line.page, line.region) != (before.page, before.region):
        return _goes_on_after_a_break(before, line, full and not ended, runs_on)
    usual = (before.base - paragraph[-2].base) / size if len(paragraph) > 1 else 0
    if not spacing.is_close(before, line, usual if 0.9 < usual < 2.7 else None):
        return full and runs_on and len(paragraph) == 1 and line.base - before.base < 2.6 * size
    if runs_on and not LABEL.match(line.text) and (full or len(before.text) > 25 or before.text.endswith("-")):
        return full or not (before.bold and not line.opens_marked)
    if _changes_style(before, line, ended) or _changes_indent(paragraph, line, ended):
        return False
    if LABEL.match(line.text) and len(paragraph) == 1 and LABEL.match(before.text) and not runs_on:
        return full and bool(_OPEN_END.search(before.text[-8:]))
    if line.tabbed and (before.tabbed or LABEL.match(line.text)) and not runs_on:
        return False
    if not ended and _OPEN_END.search(before.text[-8:]) and len(before.text) > 25:
        return True
    if full:
        is_large = size > 15 and (before.text.count(" ") > 1 or before.is_centred_over(line))
        # Among short lines the longest looks full, though nothing wrapped.
        return before.right - before.left > 22 * size or runs_on or len(paragraph) > 1 or is_large
    own_edge = max(line.x1, *(one.x1 for one in paragraph[-5:]))
    return len(before.text) > 55 and _is_full(before, line, own_edge) and (len(paragraph) > 1 or not ended)


def _is_prose_in(paragraph: Paragraph, line: Line) -> bool:
    """An address or a name in typewriter letters may fill a line of an ordinary paragraph."""
    last = paragraph[-1]
    return not paragraph[0].mono and not _CLAUSE_END.search(last.text[-4:]) and line.x0 < last.indent + 2


def _only_looks_numbered(paragraph: Paragraph, line: Line, unfinished: bool) -> bool:
    """A wrapped line may start with the number or initial that ends a sentence, as in "due on May / 12. Late…"."""
    first, last = paragraph[0], paragraph[-1]
    if not unfinished or line.indent - line.x0 - line.first_word > 0.6 * line.size:
        return False
    if NUMBERED.match(first.text) or BULLET.match(first.text):
        return line.x0 > first.x0 + 0.5 * line.size and abs(line.x0 - first.indent) < 2
    return len(last.text) > 40 and not last.bold and not line.bold and line.text[:2] not in ("1.", "a.")


def _goes_on_after_a_break(before: Line, line: Line, unfinished: bool, runs_on: bool) -> bool:
    if line.page > before.page + 1 or before.size <= 1:
        return False
    if runs_on:
        return (unfinished and len(before.text) > 20) or len(before.text) > 40
    plain = not (line.bold or line.underlined or line.tabbed or LABEL.match(line.text) or line.text.isupper())
    return unfinished and plain and len(before.text) > 35 and not before.bold and line.page != before.page


def _changes_style(before: Line, line: Line, ended: bool) -> bool:
    if before.bold and not line.opens_marked and (ended or len(before.text) < 60 or not _is_full(before, line)):
        return True
    if -1 != before.colour != line.colour != -1 and not (before.underlined or line.underlined):  # links are coloured
        return True
    starts_a_label = line.opens_marked and not before.closes_marked and not _OPEN_END.search(before.text[-8:])
    return starts_a_label and (ended or line.bold or bool(LABEL.match(line.text)))


def _changes_indent(paragraph: Paragraph, line: Line, ended: bool) -> bool:
    before, step = paragraph[-1], 0.7 * line.size
    if before.is_centred_over(line) or (before.page, before.region) != (paragraph[0].page, paragraph[0].region):
        return False
    if len(paragraph) > 1:
        return abs(line.x0 - before.x0) > step and (ended or line.x0 < before.x0)
    is_item = BULLET.match(before.text) or NUMBERED.match(before.text)
    return bool(is_item) and ended and line.x0 < before.x0 - step
