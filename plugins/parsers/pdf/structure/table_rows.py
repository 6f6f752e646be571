"""From tables' cells, on however many pages, to rows that carry their columns' names."""

import re

from plugins.parsers.pdf.model import Line, Table
from plugins.parsers.pdf.structure.line_joining import Joiner
from plugins.parsers.tables import is_header, table_blocks
from ragcore import Block, Locator

_LONGEST_LABEL = 60
_SENTENCE_END = re.compile(r"[.!?。؟][\"'”’)\]]*$")


def with_whole_tables(items: list[Line | Table]) -> list[Line | Table]:
    """The items, with each table that goes on to the next page as one."""
    found: list[Line | Table] = []
    for item in items:
        last = found[-1] if found else None
        if isinstance(item, Table):
            item.pages = [item.page] * len(item.rows)
        if isinstance(last, Table) and isinstance(item, Table) and _goes_on(last, item):
            _extend(last, item)
        elif isinstance(last, Table) and isinstance(item, Line) and (cell := _cell_ended_by(item, last)):
            cell.append(item.text)
        else:
            found.append(item)
    return found


def row_blocks(table: Table, joiner: Joiner) -> list[Block]:
    rows = [[joiner.join(cell) for cell in row] for row in table.rows]
    return table_blocks(rows, None, [Locator(page=page) for page in table.pages], table.marked)


def _goes_on(last: Table, table: Table) -> bool:
    if table.page != last.page + 1 or len(table.lefts) != len(last.lefts) or table.ruled != last.ruled:
        return False
    first, *rest = ([" ".join(cell) for cell in row] for row in table.rows)
    has_names = table.marked[0] and not re.search(r"\d", "".join(first)) and is_header(first, rest, bold=True)
    shift = table.lefts[0] - last.lefts[0]  # facing pages may have different margins
    drift = max(abs(x - other - shift) for x, other in zip(table.lefts, last.lefts, strict=True))
    return (not has_names or table.rows[0] in last.rows[:3]) and drift < (4 if table.ruled else 20)


def _extend(last: Table, table: Table) -> None:
    start = next((index for index, row in enumerate(table.rows) if row not in last.rows[:3]), len(table.rows))
    above, rows = last.rows[-1], table.rows[start:]
    if rows and _is_the_rest(rows[0], above):
        last.rows[-1] = [cell if cell == rest else cell + rest for cell, rest in zip(above, rows.pop(0), strict=True)]
    elif rows and not rows[0][0] and all(0 < len("".join(row[0])) <= _LONGEST_LABEL for row in last.rows[1:]):
        rows[0][0] = above[0]  # it would not say which week or item it is about
    last.rows += rows
    last.marked += table.marked[len(table.rows) - len(rows) :]
    last.pages += [table.page] * len(rows)
    last.page, last.lefts = table.page, table.lefts


def _is_the_rest(row: list[list[str]], above: list[list[str]]) -> bool:
    """Whether a page end cut one row in two. The cells that were short are then empty below it."""
    pairs = [(cell, rest[0]) for cell, rest in zip(above, row, strict=True) if cell and rest]
    if not row[0]:
        return any(_runs_on(cell, rest) for cell, rest in pairs)
    mid_sentence = any(cell[0][0].isupper() and cell[-1].count(" ") > 2 and rest[0].islower() for cell, rest in pairs)
    return mid_sentence and not row[0][0][0].isdigit() and (row[0][0][0].islower() or not all(row))


def _runs_on(cell: list[str], rest: str) -> bool:
    return not _SENTENCE_END.search(cell[-1]) and (rest[0].islower() or len(" ".join(cell).split()) > 5)


def _cell_ended_by(line: Line, table: Table) -> list[str] | None:
    """The rest of one cell, alone at the top of a page, does not look like a table."""
    if line.page != table.page + 1 or line.bold:
        return None
    cells = (cell for left, cell in zip(table.lefts[1:], table.rows[-1][1:], strict=True) if -2 < line.x0 - left < 12)
    return next((cell for cell in cells if cell and _runs_on(cell, line.text)), None)
