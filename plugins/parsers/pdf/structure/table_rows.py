"""From tables' cells to rows that carry their columns' names."""

import re
from collections.abc import Iterator

from plugins.parsers.pdf.model import Table
from plugins.parsers.pdf.structure.line_joining import Joiner
from ragcore import Block, Locator

_LONGEST_LABEL = 60
_DIGIT = re.compile(r"\d")
_QUANTITY = re.compile(r"[^\w]*\d[\d\W]*(?:\w{1,7}\W*)?")


class TableWriter:
    """Remembers the last table, since the next page may go on with it."""

    def __init__(self, joiner: Joiner) -> None:
        self._joiner = joiner
        self._last: Table | None = None
        self._columns: list[str] = []
        self._label = ""  # the first cell of its last row, if every row has one

    def blocks(self, table: Table, follows_a_table: bool) -> Iterator[Block]:
        rows = [[self._joiner.join(cell) for cell in row] for row in table.rows]
        marked, locator = table.marked, Locator(page=table.page)
        goes_on = follows_a_table and self._last is not None and _goes_on(self._last, table)
        self._last = table
        if goes_on and rows[0] == self._columns:
            rows = rows[1:]
        elif not goes_on or (marked[0] and not any(map(_DIGIT.search, rows[0])) and _is_header(rows, marked)):
            self._columns = []
            # A title in one cell may stand above the header.
            if len(rows) > 2 and sum(map(bool, rows[0])) == 1 and _is_header(rows[1:], marked[1:]):
                yield Block.table_row([cell for cell in rows[0] if cell], (), locator)
                rows, marked = rows[1:], marked[1:]
            if _is_header(rows, marked):
                self._columns, rows = rows[0], rows[1:]
        # The rest of a row that the page end cut would not say which week or item it is about.
        if goes_on and rows and not rows[0][0]:
            rows[0][0] = self._label
        self._label = rows[-1][0] if rows and all(0 < len(row[0]) <= _LONGEST_LABEL for row in rows) else ""
        for row in rows:
            yield Block.table_row(row, self._columns, locator)


def _goes_on(last: Table, table: Table) -> bool:
    if table.page != last.page + 1 or len(table.lefts) != len(last.lefts) or table.ruled != last.ruled:
        return False
    shift = table.lefts[0] - last.lefts[0]  # facing pages may have different margins
    return all(
        abs(x - other - shift) < (4 if table.ruled else 20) for x, other in zip(table.lefts, last.lefts, strict=True)
    )


def _is_header(rows: list[list[str]], marked: list[bool]) -> bool:
    names, body = rows[0], rows[1:]
    named = [name for name in names if name]
    if not body or len(named) < max(2, 0.6 * len(names)) - (not names[0]):
        return False
    if any(len(name) > 80 for name in named) or (named[0].endswith(":") and not named[-1].endswith(":")):
        return False
    if marked[0] and not all(marked[1:]):
        # A bold first row of data, such as "Midterm | 30%", has the same kind of values as the rest.
        return not any(_QUANTITY.fullmatch(name) and "%" in name for name in named) and not names[0].isdigit()
    if any(map(_DIGIT.search, named)):
        return False
    # With nothing to mark it, a header shows by naming a column of numbers or dates.
    for name, *cells in zip(names, *body, strict=True):
        filled = [cell for cell in cells if cell]
        if name and filled and (len(filled) > 1 or len(body) == 1):
            if sum(bool(_QUANTITY.fullmatch(cell)) for cell in filled) >= 0.75 * len(filled):
                return True
            if len(filled) > 2 and sum(bool(_DIGIT.search(cell)) for cell in filled) >= 0.85 * len(filled):
                return True
    return False
