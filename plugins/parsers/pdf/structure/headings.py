"""Which paragraphs are headings, and how deep each one is."""

import re
from collections import Counter

from plugins.parsers.pdf.model import Line, Table
from plugins.parsers.pdf.structure.paragraphs import BULLET, LABEL, NUMBERED, Paragraph, Spacing

_SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")
_NAMED_PART = re.compile(r"(?:week|unit|part|module|chapter|section|session|lecture|lab|appendix|day)\s+\w+", re.I)
_DEEPEST = 6

_Look = tuple[float, bool, int]  # size, weight and colour
_Rank = tuple[float, int, bool, bool, bool, bool]  # sorts the most prominent first


def heading_levels(items: list[Paragraph | Table], spacing: Spacing) -> dict[int, int]:
    """The level of each heading, by its index in `items`."""
    looks: Counter[_Look] = Counter()
    for line in (line for item in items if isinstance(item, list) and item[0].size > 1 for line in item):
        looks[line.size, line.bold, line.colour] += len(line.text) // (4 if line.mono else 1)
    if not looks:
        return {}
    body = looks.most_common(1)[0][0]
    paragraphs = [(index, item) for index, item in enumerate(items) if isinstance(item, list)]
    ranks = {index: rank for index, lines in paragraphs if (rank := _rank(items, index, lines, spacing, body))}
    # A heading has something under it: a run of lines in one style is a notice or a list of facts.
    runs = [index for index in ranks if ranks.get(index + 1) == ranks[index] == ranks.get(index + 2)]
    for index in {index + step for index in runs for step in (0, 1, 2)}:
        if -ranks[index][0] < 1.12 * body[0]:
            del ranks[index]
    order = sorted(set(ranks.values()))
    if len(order) > _DEEPEST:  # styles used once give way, so that those which recur stay apart
        counts = Counter(ranks.values())
        order = [order[0], *(rank for rank in order[1:] if counts[rank] > 1)]
    return {index: min(max(sum(other <= rank for other in order), 1), _DEEPEST) for index, rank in ranks.items()}


def _rank(items: list[Paragraph | Table], index: int, lines: Paragraph, spacing: Spacing, body: _Look) -> _Rank | None:
    body_size, body_bold, body_colour = body
    first = lines[0]
    if len(lines) > 3 or not _could_be_a_heading(lines) or first.size < 0.88 * body_size:
        return None
    text = " ".join(line.text for line in lines)
    before = items[index - 1] if index else None
    after = items[index + 1] if index + 1 < len(items) else None
    close_above = isinstance(before, list) and spacing.is_close(before[-1], first)
    close_below = isinstance(after, list) and spacing.is_close(lines[-1], after[0])
    larger = first.size >= 1.12 * body_size
    bold = all(line.bold for line in lines) and not body_bold
    underlined = all(line.underlined for line in lines)
    capitals = text.isupper() and bool(re.search(r"[^\W\d_]{4}", text)) and not re.search(r"[<_@]|\d{3}", text)
    number = _SECTION_NUMBER.match(text)
    depth = number[1].count(".") if number else 0
    words = len(text.split())
    if text.endswith((".", "!", ",", ";")) and not (larger and words <= 6 and not text[0].islower()):
        return None
    if close_above and isinstance(before, list) and not larger and _hangs_under(before[0], first):
        return None
    if not (larger and (bold or first.size > 1.25 * body_size)):
        has_value = LABEL.match(text) and not text.endswith(":") and not _NAMED_PART.match(text)
        in_a_list = NUMBERED.match(text) and isinstance(after, list) and _is_next_item(first, after[0])
        if len(lines) > 2 or in_a_list or (first.tabbed and not number) or text[0].islower() or after is None:
            return None
        if has_value and (not (bold or underlined) or close_above or _is_a_fact(after)):
            return None
        set_off = not close_above and words <= 8 and len(lines) == 1
        slanted_or_coloured = first.italic or first.colour not in (body_colour, -1)
        stands_out = capitals or depth > 0 or slanted_or_coloured or (larger and not close_below)
        if not (((bold or underlined) and words <= 20) or (set_off and stands_out and text[0].isalnum())):
            return None
        if not (bold or underlined or capitals or depth or larger) and not _heads_plain_text(first, after):
            return None
    size = round(first.size) if larger else round(body_size)
    return -size, depth, not capitals, not bold, first.colour in (body_colour, -1), not underlined


def _could_be_a_heading(lines: Paragraph) -> bool:
    text = " ".join(line.text for line in lines)
    if len(text) > 160 or BULLET.match(text) or lines[0].formula or lines[0].mono:
        return False
    return bool(re.search(r"[^\W\d_]{2}", text)) and not re.search(r"https?:|www\.|\w@\w|(?:\. ?){5}", text)


def _hangs_under(above: Line, line: Line) -> bool:
    return line.x0 > above.x0 + 2 * line.size and not above.is_centred_over(line) and not above.bold


def _is_next_item(line: Line, other: Line) -> bool:
    return bool(NUMBERED.match(other.text)) and abs(other.x0 - line.x0) < 3 and other.size == line.size


def _is_a_fact(item: Paragraph | Table | None) -> bool:
    return isinstance(item, list) and len(item) == 1 and bool(LABEL.match(item[0].text)) and item[0].text[-1] != ":"


def _heads_plain_text(line: Line, after: Paragraph | Table | None) -> bool:
    return not isinstance(after, list) or (after[0].italic, after[0].colour) != (line.italic, line.colour)
