"""Tables that have no grid, only cells that line up."""

from collections.abc import Iterator
from itertools import pairwise

from plugins.parsers.pdf.grids import is_marked
from plugins.parsers.pdf.lines import BULLETS, text_of
from plugins.parsers.pdf.model import Box, Page, Row, Span, Table

_Columns = list[tuple[float, float]]


def with_aligned_tables(rows: list[Row], page: Page) -> Iterator[Row | Table]:
    index = 0
    while index < len(rows):
        run, columns = _run(rows, index)
        if len(run) > 1 and (table := _table(run, columns, page)):
            yield table
            index += len(run)
        else:
            yield rows[index][0].table or rows[index]
            index += 1


def _run(rows: list[Row], start: int) -> tuple[list[Row], _Columns]:
    """The rows from `start` that keep to the same columns."""
    if len(rows[start]) < 2:
        return [], []
    run, columns = [rows[start]], [(span.x0, span.x1) for span in rows[start]]
    for index in range(start + 1, len(rows)):
        row, last = rows[index], run[-1]
        pitch = (row[0].base - last[0].base) / row[0].size
        if row[0].table or pitch > 3.2 or (widened := _widened(columns, row)) is None:
            break
        if len(row) == 1:
            written_earlier = row[0].order < last[-1].order
            in_first_column = row[0].x0 < columns[0][1]
            if not written_earlier and (pitch > 1.7 or len(widened) > len(columns)):
                break
            if in_first_column and not written_earlier and not row[0].words[0].text[0].islower():
                break
        run.append(row)
        columns = widened
    return run, columns


def _widened(columns: _Columns, row: Row) -> _Columns | None:
    """The columns with room for the row's cells, or None if a cell would join two of them."""
    columns = list(columns)
    for span in row:
        met = [index for index, (x0, x1) in enumerate(columns) if span.x0 < x1 + 2 and x0 < span.x1 + 2]
        if len(met) > 1:
            return None
        if met:
            columns[met[0]] = min(columns[met[0]][0], span.x0), max(columns[met[0]][1], span.x1)
        else:
            columns = sorted([*columns, (span.x0, span.x1)])
    return columns


def _table(run: list[Row], columns: _Columns, page: Page) -> Table | None:
    grid = [[[span for span in row if x0 <= span.x0 <= x1] for x0, x1 in columns] for row in run]
    size = run[0][0].size
    full = sum(sum(map(bool, cells)) > 1 for cells in grid)
    widest_gap = max(right[0] - left[1] for left, right in pairwise(columns))
    if full < (2 if widest_gap > 1.5 * size else 3) or _is_something_else(run, len(columns)):
        return None
    lined_up = sum(_lines_up([cells[column] for cells in grid]) for column in range(len(columns)))
    if lined_up < max(2, 0.6 * len(columns)):
        return None
    rows: list[list[list[Span]]] = []
    for cells in grid:
        if rows and _continues(rows[-1], cells):
            rows[-1] = [above + cell for above, cell in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    if len(rows) < 2:
        return None
    box = Box(columns[0][0], run[0][0].base - size, columns[-1][1], run[-1][0].base)
    marked = [is_marked([word for cell in row for span in cell for word in span.words], page) for row in rows]
    tops = [min(span.base for cell in row for span in cell) for row in rows]
    rules = [rule.at for rule in page.across if rule.start < box.x0 + size and rule.end > box.x1 - size]
    ruled_off = [any(top < at < below for at in rules) for top, below in pairwise(tops)]
    marked[0] = marked[0] or (len(rows) > 2 and ruled_off[0] and not ruled_off[1])
    texts = [[[text_of(span.words, page.right_to_left) for span in cell] for cell in row] for row in rows]
    return Table(texts, [x0 for x0, _ in columns], box, run[0][0].order, marked, ruled=False)


def _is_something_else(run: list[Row], count: int) -> bool:
    """Code, numbered formulas, a list, or lines of "Label: value", which all read better as they are."""
    firsts = [row[0].words for row in run if len(row) > 1]
    return (
        all(word.style.mono for row in run for span in row for word in span.words)
        or all(words[0].text in BULLETS for words in firsts)
        or (count == 2 and sum(words[-1].text.endswith(":") for words in firsts) > len(firsts) / 2)
        or (count <= 3 and all(any(word.style.math for word in words) for words in firsts) and _equations(run))
    )


def _equations(run: list[Row]) -> bool:
    return all(any("=" in word.text for span in row for word in span.words) for row in run)


def _lines_up(cells: list[list[Span]]) -> bool:
    edges = [(cell[0].x0, cell[-1].x1, (cell[0].x0 + cell[-1].x1) / 2) for cell in cells if cell]
    for places in zip(*edges, strict=True):
        middle = sorted(places)[len(places) // 2]
        if sum(abs(place - middle) < 3 for place in places) >= max(2, 0.6 * len(places)):
            return True
    return False


def _continues(above: list[list[Span]], cells: list[list[Span]]) -> bool:
    """Whether a line holds the further lines of the cells above, and is no row of its own."""
    spans = [span for cell in cells for span in cell]
    latest = max((span for cell in above for span in cell), key=lambda span: span.order)
    if spans[0].order < latest.order and spans[-1].order < latest.order + 400 and _wraps(above, cells):
        return True
    return len(spans) == 1 or (not cells[0] and all(span.words[0].text[0].islower() for span in spans))


def _wraps(above: list[list[Span]], cells: list[list[Span]]) -> bool:
    # A table that the file gives column by column also goes back, but there every line fills every column.
    return not all(cells) or any(
        cell[0].words[0].text[0].islower() and len(up[-1].words) > 1
        for up, cell in zip(above, cells, strict=True)
        if up
    )
