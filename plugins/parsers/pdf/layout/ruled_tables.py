"""Tables that are drawn with rules."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise

from plugins.parsers.pdf.layout.lines import rows_of, text_of
from plugins.parsers.pdf.model import Box, Page, Rule, Table, Word

_TOUCH = 3.0
_NARROWEST_CELL = 5.0  # rules closer than this are one double rule
_MOST_CELLS = 10_000
_LONGEST_REPEATED = 12  # words of a cell that spans rows, and is repeated in each
_Owners = list[list[tuple[int, int]]]
_Cells = dict[tuple[int, int], list[Word]]


def take_tables(page: Page) -> list[Table]:
    """The page's ruled tables. Their words are taken off the page."""
    tables = []
    for across, down in _grids(page):
        xs = _edges([rule.at for rule in down], min(r.start for r in across), max(r.end for r in across))
        ys = _edges([rule.at for rule in across], min(r.start for r in down), max(r.end for r in down))
        if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MOST_CELLS:
            continue
        ys = _header_above(xs, ys[0], page) + ys
        box = Box(xs[0], ys[0], xs[-1], ys[-1])
        if len(ys) == 2 and _has_ruled_rows_below(box, page):
            continue
        inside = [word for word in page.words if box.holds(*word.centre)]
        if table := _table(page, inside, xs, ys, _owners(xs, ys, across, down)):
            tables.append(table)
            page.words = [word for word in page.words if not box.holds(*word.centre)]
    return tables


def _grids(page: Page) -> list[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch one another, the largest first."""
    groups: list[tuple[set[Rule], list[Rule]]] = []
    for vertical in page.down:
        level = (rule for rule in page.across if vertical.start - _TOUCH <= rule.at <= vertical.end + _TOUCH)
        if met := {rule for rule in level if rule.start - _TOUCH <= vertical.at <= rule.end + _TOUCH}:
            linked = [group for group in groups if not met.isdisjoint(group[0])]
            groups = [group for group in groups if met.isdisjoint(group[0])]
            verticals = [vertical, *(rule for _, down in linked for rule in down)]
            groups.append((met.union(*(across for across, _ in linked)), verticals))
    groups.sort(key=lambda group: -max(rule.end - rule.start for rule in group[0]))
    return [(sorted(across), down) for across, down in groups]


def _header_above(xs: list[float], top: float, page: Page) -> list[float]:
    """The upper edge of a header that has no rules, but a colour or slanted names."""
    shades = [box for box, _ in page.fills if abs(box.bottom - top) < _TOUCH and abs(box.x0 - xs[0]) < _TOUCH]
    feet = [word for word in page.words if word.style.turn != page.turn and 0 < top - word.base < 15]
    shades += [Box(xs[0], top - 25, xs[-1], top)] * (sum(xs[0] < word.x0 < xs[-1] for word in feet) > 1)
    return [box.top for box in shades if top - box.top > _NARROWEST_CELL and box.x1 < xs[-1] + _TOUCH][:1]


def _has_ruled_rows_below(box: Box, page: Page) -> bool:
    """Whether only the header of a table has uprights."""
    below = [rule for rule in page.across if _NARROWEST_CELL < rule.at - box.bottom < 45]
    as_wide = any(abs(rule.start - box.x0) < _TOUCH and abs(rule.end - box.x1) < _TOUCH for rule in below)
    return as_wide and not any(rule.end - box.bottom > _TOUCH and rule.start < box.bottom + 45 for rule in page.down)


def _edges(places: list[float], start: float, end: float) -> list[float]:
    edges = [min(start, *places)]
    for place in sorted([start, *places, end]):
        edges += [place] if place - edges[-1] > _NARROWEST_CELL else []
    return edges


def _owners(xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> _Owners:
    """For each place in the grid, the first place of the merged cell that it is part of."""
    lefts = [[rule for rule in down if 0 <= rule.at - x <= _NARROWEST_CELL] for x in xs]
    owners: _Owners = []
    for row, (top, bottom) in enumerate(pairwise(ys)):
        above = [rule for rule in across if 0 <= rule.at - top <= _NARROWEST_CELL]
        owners.append([])
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(rule.start < (top + bottom) / 2 < rule.end for rule in lefts[column]):
                owners[row].append(owners[row][-1])
            elif row and not any(rule.start < (left + right) / 2 < rule.end for rule in above):
                owners[row].append(owners[row - 1][column])
            else:
                owners[row].append((row, column))
    return owners


def _table(page: Page, words: list[Word], xs: list[float], ys: list[float], owners: _Owners) -> Table | None:
    cells: _Cells = defaultdict(list)
    for word in words:
        x, y = word.centre
        cells[owners[min(bisect_right(ys, y), len(ys) - 1) - 1][min(bisect_right(xs, x), len(xs) - 1) - 1]].append(word)
    _unmerge(cells, xs, owners)
    filled = {column for _, column in cells}
    frames_prose = len(filled) <= 3 and len(cells) <= 5 and any(len(cell) > 150 for cell in cells.values())
    if len(filled) < 2 or (frames_prose and not _split_unruled(list(cells.values()), page)[3:]):
        return None
    columns = sorted(filled | {column for column in range(len(xs) - 1) if _is_a_column(column, xs, owners)})
    rows, spanning = [], []
    for row, places in enumerate(owners):
        if not any((row, column) in cells for column in columns):
            continue
        own = [_words_at(row, column, places[column], cells) for column in columns]
        parts = _split_unruled(own, page)
        rows += parts if len(parts) > (1 if len(owners) <= 3 else 5) else [own]
        spanning += [len(rows) - 1] if len(set(places)) == 1 else []
    texts = [[_cell_lines(cell, page) for cell in row] for row in rows]
    marked = marked_rows([[word for cell in row for word in cell] for row in rows], page)
    marked = [found or index in spanning for index, found in enumerate(marked)]
    box = Box(xs[0], ys[0], xs[-1], ys[-1])
    return Table(texts, [xs[column] for column in columns], box, min(word.order for word in words), marked)


def _unmerge(cells: _Cells, xs: list[float], owners: _Owners) -> None:
    """A row with no uprights, as a shaded header often is, is not one cell if its texts keep to the columns."""
    for row, places in enumerate(owners):
        if set(places) != {(row, 0)}:
            continue
        spans = [span for line in rows_of(cells.get((row, 0), [])) for span in line]
        columns = [bisect_right(xs, span.x0 + 1, 1, len(xs) - 1) - 1 for span in spans]
        if len(set(columns)) > 1 and all(span.x1 < xs[at + 1] + 1 for span, at in zip(spans, columns, strict=True)):
            del cells[row, 0]
            places[:] = [(row, column) for column in range(len(places))]
            for span, column in zip(spans, columns, strict=True):
                cells[row, column] += span.words


def _words_at(row: int, column: int, owner: tuple[int, int], cells: _Cells) -> list[Word]:
    """A merged cell's words stand in its first column, and in each of its rows if they are few."""
    words = cells.get(owner, [])
    return words if owner[1] == column and (owner[0] == row or len(words) <= _LONGEST_REPEATED) else []


def _is_a_column(column: int, xs: list[float], owners: _Owners) -> bool:
    """An empty column counts, since it may be filled on the next page; a sliver between offset borders does not."""
    return xs[column + 1] - xs[column] > 15 and all(places[column][1] == column for places in owners)


def _split_unruled(cells: list[list[Word]], page: Page) -> list[list[list[Word]]]:
    """Rows with no rule between them: the file comes back to the first cell after it has written the others."""
    first, others = cells[0], [word for cell in cells[1:] for word in cell]
    if not first or not others or max(word.order for word in first) < min(word.order for word in others):
        return [cells]
    lines = [row[0] for row in rows_of(first)]
    starts = [
        line.base - line.size / 2
        for before, line in pairwise(lines)
        if any(before.order < word.order < line.order for word in others)
        and any(abs(word.base - line.base) < 2 for word in others)
    ]
    parts: list[list[list[Word]]] = [[[] for _ in cells] for _ in range(len(starts) + 1)]
    for column, cell in enumerate(cells):
        for word in cell:
            parts[bisect_right(starts, word.base)][column].append(word)
    return parts


def _cell_lines(words: list[Word], page: Page) -> list[str]:
    upright = [word for word in words if word.style.turn == page.turn]
    rows = rows_of(upright)
    if any(0 < lower[0].base - upper[0].base < 0.75 * upper[0].size for upper, lower in pairwise(rows)):
        rows.sort(key=lambda row: row[0].order)  # a label that is centred beside several lines
    lines = [text_of([word for span in row for word in span.words], page.right_to_left) for row in rows]
    return lines + [word.text for word in words if word.style.turn != page.turn]


def marked_rows(rows: list[list[Word]], page: Page) -> list[bool]:
    """Which rows are bold, underlined or shaded throughout. Where all are shaded, a colour of its own marks one."""
    fills = [(box, colour) for box, colour in reversed(page.fills) if box.bottom - box.top < page.height / 4]
    shades = [{next((c for box, c in fills if box.holds(*word.centre)), None) for word in row} for row in rows]
    usual = shades[-2:] if all(None not in shade for shade in shades) else []
    return [
        all(word.style.bold or word.underlined for word in row) or (None not in shade and shade not in usual)
        for row, shade in zip(rows, shades, strict=True)
    ]
