"""Tables that have no grid, only cells that line up."""

from itertools import pairwise
from statistics import median_high

from plugins.parsers.pdf.layout.bands import Band, Columns, bands_of
from plugins.parsers.pdf.layout.lines import BULLETS, text_of
from plugins.parsers.pdf.layout.ruled_tables import marked_rows
from plugins.parsers.pdf.model import Box, Page, Row, Span, Table
from plugins.parsers.tables import is_value

_Cells = list[list[Span]]  # one row: the lines in each column


def with_aligned_tables(rows: list[Row], page: Page, *, before_columns: bool = False) -> list[Row]:
    """The rows, with each table's folded into one.

    A table with wrapped cells is looked for before the page's columns, which each of its rows resembles.
    """
    bands, index = bands_of(rows, page), 0
    found: list[Row] = []
    while index < len(bands):
        run, columns = _run(bands, index, page)
        wanted = len(run) > 1 and (not before_columns or _is_no_layout(run, columns, page))
        if wanted and (table := _table(run, columns, page)):
            found.append([Span.holding(table)])
            index += len(run)
        else:
            found += bands[index].rows
            index += 1
    return found


def _is_no_layout(run: list[Band], columns: Columns, page: Page) -> bool:
    """Whether these are sure to be a table's rows, and not the columns of a page or the text boxes of a slide."""
    orders = [[span.order for span in band.spans] for band in run]
    cell_by_cell = sum(max(above) < min(below) for above, below in pairwise(orders)) >= 0.8 * (len(run) - 1)
    if not page.is_slide:
        return cell_by_cell and any(len(band.rows) > 1 for band in run)
    values = [[bool(cell) and is_value(text_of(cell[0].words)) for cell in _cells(band, columns)] for band in run]
    if len(run) < 3 or any(map(all, values)):  # a timeline
        return False
    is_grid = len(columns) > 2 or _is_ruled_off(run[0], run[1], page)
    return (cell_by_cell and is_grid) or any(map(all, zip(*values[1:], strict=True)))


def _run(bands: list[Band], start: int, page: Page) -> tuple[list[Band], Columns]:
    """The bands from `start` that keep to the same columns."""
    run, columns = [bands[start]], bands[start].columns()
    if len(columns) < 2:
        return [], []
    for index in range(start + 1, len(bands)):
        band, first = bands[index], bands[index].first
        pitch = (first.base - run[-1].bottom) / first.size
        if first.table or first.size > 1.15 * run[0].first.size:
            break
        if pitch < 2.6 and _is_bold(run[0]) and _names_a_section(bands, index, columns):
            run.append(Band(band.rows, is_section=True))
            continue
        if (widened := _widened(columns, band)) is None:
            break
        ruled_off = _is_ruled_off(run[-1], band, page)
        if pitch > (4.5 if ruled_off else 3.2):
            break
        if len(band.spans) == 1:
            goes_on = pitch < 1.7 and (first.x0 > columns[0][1] or first.words[0].text[0].islower())
            is_set_off = ruled_off or (_is_plain(first) and (len(run) > 1 or _is_bold(run[0])))
            is_a_short_row = is_set_off and _is_followed_by_a_row(bands, index, widened)
            if len(widened) > len(columns) or not (goes_on or is_a_short_row):
                break
        run.append(band)
        columns = _with_names_over_values(run, widened) if len(run) < 5 else widened
    return run, columns


def _is_bold(band: Band) -> bool:
    return all(word.style.bold for span in band.spans for word in span.words)


def _names_a_section(bands: list[Band], index: int, columns: Columns) -> bool:
    """Whether a line alone heads the next rows, and not another table with a header of its own."""
    band = bands[index]
    stands_out = len(band.spans) == 1 and all(word.style.bold or word.style.italic for word in band.first.words)
    in_cell = any(abs(band.first.x0 - left) < 2 for left, _ in columns[1:])
    return stands_out and _is_followed_by_a_row(bands, index, columns) and not (in_cell or _is_bold(bands[index + 1]))


def _is_plain(span: Span) -> bool:
    return not any(word.style.bold or word.underlined for word in span.words) and span.words[-1].text[-1] != ":"


def _is_followed_by_a_row(bands: list[Band], index: int, columns: Columns) -> bool:
    following = bands[index + 1] if index + 1 < len(bands) else None
    if following is None or following.first.base - bands[index].bottom > 3.2 * following.first.size:
        return False
    return len(following.columns()) > 1 and len(_widened(columns, following) or ()) == len(columns)


def _is_ruled_off(above: Band, below: Band, page: Page) -> bool:
    x = below.first.x0 + 1
    return any(above.bottom < rule.at < below.first.base and rule.start < x < rule.end for rule in page.across)


def _widened(columns: Columns, band: Band) -> Columns | None:
    """The columns with room for the band's cells, or None if a cell would join two of them."""
    columns = list(columns)
    for left, right in band.columns():
        met = [index for index, (x0, x1) in enumerate(columns) if left < x1 + 1 and x0 < right + 1]
        if len(met) > 1:
            return None
        if met:
            columns[met[0]] = min(columns[met[0]][0], left), max(columns[met[0]][1], right)
        else:
            columns = sorted([*columns, (left, right)])
    return columns


def _cells(band: Band, columns: Columns) -> _Cells:
    if band.is_section:
        return [band.spans, *([] for _ in columns[1:])]
    return [[span for span in band.spans if x0 <= span.x0 <= x1] for x0, x1 in columns]


def _with_names_over_values(run: list[Band], columns: Columns) -> Columns:
    """A centred name may stand clear of the short values in its column."""
    names, *body = [_cells(band, columns) for band in run]
    joined = [columns[0]]
    for index, column in enumerate(columns[1:], 1):
        name_only = names[index] and not any(cells[index] for cells in body)
        if name_only and not names[index - 1] and index > 1:
            joined[-1] = joined[-1][0], column[1]
        else:
            joined.append(column)
    return joined


def _table(run: list[Band], columns: Columns, page: Page) -> Table | None:
    top, *lines = [row for band in run if not band.is_section for row in band.rows]
    groups: list[_Cells] = []
    finer = Band(lines).columns()
    are_shared = all(len({span.base for span in cell}) > 1 for cell in _cells(Band(lines), finer))
    if len(finer) > len(columns) and are_shared and len(run) > 2:  # names that span several columns
        groups = [[[span for span in top if span.x0 < x1 and x0 < span.x1] for x0, x1 in finer]]
        run, columns = [Band(run[0].rows[1:])] * (len(run[0].rows) > 1) + run[1:], finer
    grid = [_cells(band, columns) for band in run]
    size = run[0].first.size
    widest = max((right[0] - left[1] for band in run for left, right in pairwise(band.columns())), default=0)
    full = sum(sum(map(bool, cells)) > 1 for cells in grid)
    if widest < 0.6 * size or full < (2 if widest > 1.5 * size else 3):
        return None
    lined_up = sum(_lines_up([cells[column] for cells in grid]) for column in range(len(columns)))
    if lined_up < max(2, 0.6 * len(columns)) or _is_something_else([top, *lines], len(columns)):
        return None
    rows, ruled_off = [*groups, grid[0]], []
    for (above, band), cells in zip(pairwise(run), grid[1:], strict=True):
        ruled = _is_ruled_off(above, band, page)
        if not ruled and _continues(cells) and not (above is run[0] and _is_bold(above) and not _is_bold(band)):
            rows[-1] = [upper + cell for upper, cell in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
            ruled_off.append(ruled)
    if len(rows) < 2:
        return None
    # With no uprights, it is a guess how far a name in the upper of two header rows reaches.
    page.unclear |= bool(groups) or (not all(rows[0][1:]) and all(rows[1][1:]) and _is_bold(run[1]))
    box = Box(columns[0][0], run[0].first.base - size, columns[-1][1], run[-1].bottom)
    marked = marked_rows([[word for cell in row for span in cell for word in span.words] for row in rows], page)
    marked[0] = marked[0] or ruled_off[:2] == [True, False]
    texts = [[[text_of(span.words, page.right_to_left) for span in cell] for cell in row] for row in rows]
    return Table(texts, [x0 for x0, _ in columns], box, run[0].first.order, marked, ruled=False)


def _continues(cells: _Cells) -> bool:
    """Whether these are the further lines of the cells above, and no row of their own."""
    spans = [span for cell in cells for span in cell]
    lower_case = all(span.words[0].text[0].islower() for span in spans)
    return (lower_case or not cells[0]) if len(spans) == 1 else (lower_case and not cells[0])


def _is_something_else(run: list[Row], count: int) -> bool:
    """Code, numbered formulas, a list, or lines of "Label: value", which all read better as they are."""
    firsts = [row[0].words for row in run if len(row) > 1]
    are_equations = all(any("=" in word.text for span in row for word in span.words) for row in run)
    return bool(firsts) and (
        all(word.style.mono for row in run for span in row for word in span.words)
        or all(words[0].text in BULLETS + "o§" for words in firsts)
        or (count == 2 and sum(words[-1].text.endswith(":") for words in firsts) > len(firsts) / 2)
        or (count <= 3 and all(any(word.style.math for word in words) for words in firsts) and are_equations)
    )


def _lines_up(cells: list[list[Span]]) -> bool:
    edges = [(cell[0].x0, cell[0].x1, (cell[0].x0 + cell[0].x1) / 2) for cell in cells if cell]
    counts = [sum(abs(place - median_high(side)) < 3 for place in side) for side in zip(*edges, strict=True)]
    return max(counts, default=0) >= max(2, 0.6 * len(edges))
