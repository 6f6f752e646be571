"""Reading order: which text stands in columns or text boxes, to be read one after the other."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median

from plugins.parsers.pdf.layout.lines import BULLETS, group_spans, text_of
from plugins.parsers.pdf.model import Row, Span
from plugins.parsers.tables import is_value

_GUTTER = 0.7  # in font sizes
_DEEPEST = 8
_MOST_CANDIDATES = 24


def regions_of(rows: list[Row], depth: int = 0) -> list[list[Row]]:
    """The runs of rows that are read straight down, in reading order."""
    if not rows:
        return []
    splits = _splits(rows) if depth < _DEEPEST else ()
    best = max(splits, key=lambda parts: len(parts[1]) + len(parts[2]), default=None)
    if best is None:
        return [rows]
    return [region for part in best for region in regions_of(group_spans(part), depth + 1)]


def text_boxes(rows: list[Row]) -> list[list[Row]]:
    """The regions of a slide. A file writes its text boxes one by one, wherever they stand."""
    boxes: list[list[Span]] = []
    for span in sorted((span for row in rows for span in row), key=lambda span: span.order):
        if boxes and _is_in_the_box(boxes[-1], span, largest=max(row[0].size for row in rows[:3])):
            boxes[-1].append(span)
        else:
            boxes.append([span])
    return [group_spans(box) for box in boxes]


def _is_in_the_box(box: list[Span], span: Span, largest: float) -> bool:
    last, size = box[-1], max(box[-1].size, span.size)
    if last.table or span.table or (last.size >= largest > 1.1 * span.size and box[0].size >= largest):  # a title
        return False
    is_code = [all(word.style.mono for word in one.words) for one in (last, span)]
    gap = max(span.x0 - max(one.x1 for one in box), min(one.x0 for one in box) - span.x1) / size
    drop = (span.base - last.base) / size
    if abs(drop) < 0.9:
        return (gap < 1.5 and span.x1 > last.x0) or all(is_code)
    is_one_text = any(is_code) or (last.words[0].style.bold and span.words[0].style.bold and drop < 1.3)
    if len(box) == 1 and not is_one_text and is_value(text_of(last.words)) != is_value(text_of(span.words)):
        return False  # a timeline's date and its label
    is_flush = any(abs(span.x0 - one.x0) < size for one in box)
    return is_code[0] == is_code[1] and gap < 1 and -1.5 < drop < (3.5 if is_flush else 2.2)


def _splits(rows: list[Row]) -> Iterator[tuple[list[Span], list[Span], list[Span], list[Span]]]:
    """Each way to cut the rows into what is above, a left column, a right column, and what is below."""
    spans = [span for row in rows for span in row]
    leftmost_end = min(span.x1 for span in spans)
    starts = Counter(int(span.x0) for span in spans if span.x0 > leftmost_end)
    size = median(span.size for span in spans)
    for x, _ in starts.most_common(_MOST_CANDIDATES):
        edge = x - _GUTTER * size
        crossed = {id(row) for row in rows for span in row if span.x0 < x - 1 and span.x1 > edge}
        for is_crossed, group in groupby(rows, key=lambda row: id(row) in crossed):
            run = [] if is_crossed else [span for row in group for span in row]
            left, right = [span for span in run if span.x1 <= edge], [span for span in run if span.x1 > edge]
            if not left or not right:
                continue
            left, right = _trimmed(left, right, size)
            if left and right and _are_columns(left, right, size):
                taken = {id(span) for span in left + right}
                top = max(left[0].base, right[0].base)
                rest = [span for span in spans if id(span) not in taken]
                yield [s for s in rest if s.base < top], left, right, [s for s in rest if s.base >= top]


def _trimmed(left: list[Span], right: list[Span], size: float) -> tuple[list[Span], list[Span]]:
    """Without the short lines above and below the columns, which only happen to leave the gutter clear."""
    start = min(span.order for span in left)
    right = [span for span in right if span.base > left[0].base - size or span.order > start]
    if not right:
        return left, right
    end, bottom = max(span.order for span in right), _bottom(right[-1])
    for index, (before, span) in enumerate(pairwise(left), 1):
        heads_what_follows = span is left[-1] and bool(span.words) and span.words[-1].text[-1].isalpha()
        set_off = span.base > bottom + size / 2 and span.base - _bottom(before) > 1.7 * size
        if set_off and (span.order > end or (heads_what_follows and len(right) > 5)):
            return left[:index], right
    return left, right


def _bottom(span: Span) -> float:
    return span.table.box.bottom if span.table else span.base


def _are_columns(left: list[Span], right: list[Span], size: float) -> bool:
    if min(_bottom(left[-1]), _bottom(right[-1])) < max(left[0].base, right[0].base) - size:
        return False
    if abs(left[-1].base - right[0].base) < 1 and not left[-1].table and not right[0].table:
        return False  # one line with a wide gap
    if any(all(span.table for span in side) for side in (left, right)):
        return True
    left_rows, right_rows = group_spans(left), group_spans(right)
    fewest = min(len(left_rows), len(right_rows))
    written = sorted([(span.order, 0, span.base) for span in left] + [(span.order, 1, span.base) for span in right])
    turns = [(side, next(run)[2]) for side, run in groupby(written, key=lambda item: item[1])]
    if len(turns) == 2 or (len(turns) == 3 and fewest > 3):
        if fewest == 1:  # a label and its value are read across; a note beside a text is not
            return abs(left[0].base - right[0].base) > size / 2 and len(left_rows) + len(right_rows) > 2
        return not _pair_up(left_rows, right_rows)
    # A table without rules is written cell by cell, and the cells of a row start level.
    level = sum(side == 0 and abs(base - other) < 2 for (side, base), (_, other) in pairwise(turns))
    if 2 <= level < 0.7 * fewest:
        return False
    return _is_prose([row[-1] for row in left_rows]) and _is_prose([row[0] for row in right_rows])


def _pair_up(left: list[Row], right: list[Row]) -> bool:
    """Whether these are the columns of a table, although the file gives them one after the other."""
    if len(left) != len(right) or any(abs(a[0].base - b[0].base) > 1 for a, b in zip(left, right, strict=True)):
        return False
    sides = [row[-1] for row in left], [row[0] for row in right]
    if any(span.table or span.words[0].text in BULLETS or span.words[0].style.mono for s in sides for span in s):
        return False
    return len(left) >= 3 and any(median(len(span.words) for span in side) <= 2 for side in sides)


def _is_prose(lines: list[Span]) -> bool:
    lines = [line for line in lines if line.words]
    if len(lines) < 3:
        return False
    width = sorted(line.x1 - line.x0 for line in lines)[int(0.8 * len(lines))]
    full = sum(line.x1 - line.x0 > 0.7 * width for line in lines)
    running_on = sum(line.words[0].text[0].isalpha() and not line.words[0].text[0].isupper() for line in lines)
    return width > 10 * lines[0].size and full >= 0.6 * len(lines) and running_on >= 0.3 * len(lines)
