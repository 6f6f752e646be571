"""Lines that belong side by side. A file writes a table cell by cell, so it goes back up the page within a row."""

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby, pairwise

from plugins.parsers.pdf.model import Page, Row, Span

Columns = list[tuple[float, float]]

_MOST_LINES = 24  # more are the columns of a page
_LOOK_AHEAD = 3  # lines: neighbouring cells need not share their baselines


@dataclass(slots=True)
class Band:
    """One line, or all the lines of one row of a table."""

    rows: list[Row]
    is_section: bool = False  # it names the rows below it, wherever it stands

    @property
    def spans(self) -> list[Span]:
        return [span for row in self.rows for span in row]

    @property
    def first(self) -> Span:
        return self.rows[0][0]

    @property
    def bottom(self) -> float:
        return self.rows[-1][0].base

    def columns(self) -> Columns:
        columns: Columns = []
        for span in sorted(self.spans, key=lambda span: span.x0):
            if columns and span.x0 < columns[-1][1] + 1:
                columns[-1] = columns[-1][0], max(columns[-1][1], span.x1)
            else:
                columns.append((span.x0, span.x1))
        return columns


def bands_of(rows: list[Row], page: Page) -> list[Band]:
    stripes = _stripe_edges(page)
    bands = []
    for stripe, group in groupby(rows, key=lambda row: bisect(stripes, row[0].base)):
        whole = Band(list(group))
        if 0 < stripe < len(stripes) and _has_one_first_cell(whole):
            bands.append(whole)
        else:
            bands += _by_order(whole.rows)
    return bands


def _stripe_edges(page: Page) -> list[float]:
    """Where a table has a rule under every row, and no uprights."""
    wide = [rule for rule in page.across if rule.end - rule.start > page.width / 4]
    alike = ([other.at for other in wide if abs(other.start - r.start) + abs(other.end - r.end) < 4] for r in wide)
    return next((sorted(edges) for edges in alike if len(edges) > 3), [])


def _has_one_first_cell(band: Band) -> bool:
    columns = band.columns()
    if len(columns) < 2 or len(band.rows) > _MOST_LINES or any(span.table for span in band.spans):
        return False
    return sum(span.x0 < columns[0][1] for span in band.spans) == 1


def _by_order(rows: list[Row]) -> list[Band]:
    earliest = [min(span.order for span in row) for row in rows]
    bands: list[Band] = []
    latest = 0  # the last band's furthest place in the file
    for index, row in enumerate(rows):
        goes_back = min(earliest[index : index + _LOOK_AHEAD]) < latest
        is_near = bands and row[0].base - bands[-1].bottom < (2.6 if goes_back else 0.75) * row[0].size
        if is_near and not (bands[-1].first.table or row[0].table):
            bands[-1].rows.append(row)
        else:
            bands.append(Band([row]))
            latest = 0
        latest = max(latest, *(span.order for span in row))
    return [part for band in bands for part in ([band] if _is_one_row(band) else [Band([row]) for row in band.rows])]


def _is_one_row(band: Band) -> bool:
    if len(band.rows) == 1:
        return True
    count = len(band.columns())
    if count < 2 or len(band.rows) > _MOST_LINES:
        return False
    # A table that the file gives column by column also goes back, but there every line fills every column.
    if (len(band.rows) == 2 and count < 4) or any(len(row) != count for row in band.rows):
        return True
    stacked = (pair for upper, lower in pairwise(band.rows) for pair in zip(upper, lower, strict=True))
    return any(len(above.words) > 1 and span.words[0].text[0].islower() for above, span in stacked)
