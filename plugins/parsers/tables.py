"""Turns a grid of cells into rows that carry their column names."""

import re
from collections.abc import Sequence

from plugins.parsers.typography import one_line
from ragcore import Block, BlockKind, Locator

Row = Sequence[str]

WORDS, MIXED, VALUE = range(3)
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b"
NOT_A_WORD = re.compile(rf"{MONTH}|[ap]\.?m\b|(?<=\d)(?:st|nd|rd|th|t|e)|pts|points|[\W\d]", re.IGNORECASE)
WEEKDAY = re.compile(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b", re.IGNORECASE)
# Where every cell is words, only the words themselves tell a header from a first row.
COLUMN_NAME = re.compile(
    r"\b(answer|comment|contact|date|day|deadline|definition|description|detail|due|example|explanation|grade|meaning"
    r"|name|note|percent|percentage|point|policy|purpose|range|reading|role|score|status|time|title|topic|translation"
    r"|type|value|weight)s?$",
    re.IGNORECASE,
)


def table_blocks(
    rows: Sequence[Row],
    header_rows: int | None = None,
    locator: Locator | Sequence[Locator] = Locator(),
    emphasised: Sequence[bool] = (),
    likely_header: bool = False,
) -> list[Block]:
    """`header_rows` is what the file itself marks. Without it, the cells and the rows in bold decide."""
    grid = [[one_line(cell) for cell in row] for row in rows]
    locators = [locator] * len(grid) if isinstance(locator, Locator) else locator
    used = sorted({column for row in grid for column, cell in enumerate(row) if cell})
    grid = [[row[column] if column < len(row) else "" for column in used] for row in grid]
    filled = [index for index, row in enumerate(grid) if "".join(row).strip("-=_")]
    titles = _count_titles([grid[index] for index in filled])
    blocks = [Block(BlockKind.PARAGRAPH, "".join(grid[index]), locators[index]) for index in filled[:titles]]
    body = filled[titles:]
    head = [index for index in body if index < (header_rows or 0)]
    if body and not head and (header_rows is None or 0 < header_rows <= titles):
        bold = bool(emphasised) and emphasised[body[0]] and not all(emphasised[index] for index in body)
        head = body[:1] if is_header(grid[body[0]], [grid[index] for index in body[1:50]], bold, likely_header) else []
        if len(body) > 2 and _are_two_header_rows(grid[body[0]], grid[body[1]]):
            head = body[:2]
    if len(head) == len(body):
        head = head[:1] if len(head) > 1 else []
    columns = _column_names([grid[index] for index in head])
    # A header that is printed again on each page is no row.
    data = [index for index in body[len(head) :] if grid[index] != columns] or body[:1]
    return blocks + [Block.table_row(grid[index], columns, locators[index]) for index in data]


def is_header(first: Row, body: Sequence[Row], bold: bool = False, likely: bool = False) -> bool:
    """A row wrongly taken for a header would mislabel all the others, so it needs evidence."""
    body = [row for row in body if row != first]
    names = [cell for cell in first if cell]
    if not body or len(names) < max(2, len(first) / 2) or any(len(name) > 80 for name in names):
        return False
    if bold and not any("%" in name and _sort(name) == VALUE for name in names):
        return True
    if first[0].endswith(":") and not all(name.endswith(":") for name in names):
        return False
    years = [int(name) for name in first[1:] if re.fullmatch(r"(19|20)\d\d", name)]
    if len(years) == len(first) - 1 > 1 and abs(years[-1] - years[0]) == len(years) - 1:
        return True
    votes = 0
    for column, name in enumerate(first):
        cells = [row[column] for row in body if column < len(row) and row[column]]
        if not name or not cells:
            continue
        if _sort(name) == VALUE or "@" in name or (_sort(name) == MIXED and _shape(name) in map(_shape, cells)):
            return False
        votes += sum(_sort(cell) > _sort(name) for cell in cells) >= 0.75 * len(cells)
    named = count_column_names(first[1:]) > 0
    if len(first) == 2 and not named:  # most often labels and their values
        return votes > 0 and (len(body) > 2 or any(_sort(cell) == VALUE for cell in body[0]))
    return votes > 0 or named or (likely and _are_labels(first, body))


def _are_two_header_rows(upper: Row, lower: Row) -> bool:
    """Names of groups, each spanning the names of its columns, and no row label beside the lower ones."""
    spans = sum(bool(upper[at] and lower[at] and not upper[at + 1]) for at in range(1, len(upper) - 1))
    names = [cell for cell in (*upper, *lower) if cell]
    are_names = all(_sort(name) != VALUE and len(name.split()) <= 4 for name in names)
    return spans > 0 and lower[0] in ("", upper[0]) and sum(map(bool, lower)) > sum(map(bool, upper)) and are_names


def count_column_names(cells: Row) -> int:
    return sum(bool(COLUMN_NAME.search(cell)) and len(cell.split()) <= 3 for cell in cells)


def _are_labels(first: Row, body: Sequence[Row]) -> bool:
    """Short, and not among the values beneath them."""
    repeated = any(name and name == cell for row in body for name, cell in zip(first, row, strict=False))
    return not repeated and all(len(name.split()) <= 3 for name in first) and not WEEKDAY.match(first[0])


def _sort(cell: str) -> int:
    if not re.search(r"\d", cell):
        return WORDS
    return MIXED if NOT_A_WORD.sub("", cell) else VALUE


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _count_titles(rows: Sequence[Row]) -> int:
    """Lines of one cell above the table proper."""
    for count, row in enumerate(rows):
        if sum(map(bool, row)) > 1 or (len(row) == 2 and row[1]):
            return count
    return 0


def _column_names(head: Sequence[Row]) -> list[str]:
    """A name in an upper row spans the empty cells to its right."""
    levels = [list(row) for row in head]
    for row in levels[:-1]:
        for column in range(1, len(row)):
            row[column] = row[column] or row[column - 1]
    return [" ".join(dict.fromkeys(filter(None, names))) for names in zip(*levels, strict=True)]
