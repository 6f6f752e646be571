"""Turns a grid of cells into rows that carry their column names and their section."""

import re
from calendar import month_abbr, month_name
from collections.abc import Sequence
from itertools import groupby, pairwise

from plugins.parsers.prose import PART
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
# A line across a schedule, which says nothing of the rows below it.
INTERRUPTION = re.compile(r"\b(break|holidays?|recess|vacation|reading week|no (class|lecture|lab))", re.IGNORECASE)


def table_blocks(
    rows: Sequence[Row],
    header_rows: int | None = None,
    locator: Locator | Sequence[Locator] = Locator(),
    emphasised: Sequence[bool] = (),
    likely_header: bool = False,
) -> list[Block]:
    """`header_rows` is what the file itself marks. Without it, the cells and the `emphasised` rows decide.

    A row is emphasised if it is bold, shaded or one cell across the table. Its text is in the first cell that it spans.
    """
    grid = [[one_line(cell) for cell in row] for row in rows]
    locators = [locator] * len(grid) if isinstance(locator, Locator) else locator
    used = sorted({column for row in grid for column, cell in enumerate(row) if cell})
    grid = [[row[column] if column < len(row) else "" for column in used] for row in grid]
    filled = [index for index, row in enumerate(grid) if "".join(row).strip("-=_")]
    titles = _count_titles([grid[index] for index in filled])
    body = filled[titles:]
    head = [index for index in body if index < (header_rows or 0)]
    if body and not head and (header_rows is None or 0 < header_rows <= titles):
        bold = bool(emphasised) and emphasised[body[0]] and not all(emphasised[index] for index in body)
        head = body[:1] if is_header(grid[body[0]], [grid[index] for index in body[1:50]], bold, likely_header) else []
    if len(head) < 2 < len(body) and _are_two_header_rows(grid[body[0]], grid[body[1]]):
        head = body[:2]
    while len(head) > 1 and not any(grid[head[-1]][1:]):  # the first section's row, marked like the header
        head.pop()
    if len(head) == len(body):
        head = head[:1] if len(head) > 1 else []
    names = [grid[index] for index in head]
    columns = _column_names(names)
    # A header that is printed again on each page is no row.
    data = [index for index in body[len(head) :] if grid[index] not in (columns, *names)] or body[:1]
    sections = _sections(grid, filled[:titles], data, emphasised)
    blocks = [Block(BlockKind.PARAGRAPH, "".join(grid[index]), locators[index]) for index in filled[:titles]]
    if not sections:
        return blocks + [Block.table_row(grid[index], columns, locators[index]) for index in data]
    # As a cell of each row, the section goes wherever the row is searched or quoted.
    start = 0 if any(grid[index][0] for index in (*head, *sections)) else 1
    return [block for index, block in zip(filled, blocks, strict=False) if block.text not in sections.values()] + [
        Block.table_row([section, *grid[index][start:]], ["", *columns[start:]], locators[index])
        for index, section in sections.items()
    ]


def _sections(grid: Sequence[Row], titles: list[int], data: list[int], emphasised: Sequence[bool]) -> dict[int, str]:
    """The section of each row that is not itself a section's name. Nothing if the table has no sections."""
    shapes = {_shape(grid[index][0]) for index in data if any(grid[index][1:])}
    alone = {index for index in data if grid[index][0] and not any(grid[index][1:])}
    names = {index for index in alone if _could_name_a_section(grid[index][0], shapes)}
    runs = [list(run) for _, run in groupby(data, names.__contains__)]
    if runs and runs[0][0] not in names:
        runs.insert(0, titles[-1:])
    groups = list(zip(runs[::2], runs[1::2], strict=False))
    heads = [index for above, _ in groups for index in above]
    if not names.intersection(heads):
        return {}
    labels = [{grid[index][0] for index in rows if _sort(grid[index][0]) == WORDS} - {""} for _, rows in groups]
    repeats = any(earlier & later for earlier, later in pairwise(labels))
    set_apart = bool(emphasised) and all(emphasised[index] for index in heads)
    from_the_top = bool(groups[0][0]) and (set_apart or (len(groups) > 1 and len(grid[data[0]]) > 2))
    if not (repeats or from_the_top or all(PART.match(grid[i][0]) or grid[i][0].endswith(":") for i in heads)):
        return {}
    sections = dict.fromkeys(data, "")
    path: list[int] = []  # such as a term, and a unit of it
    for above, rows in groups:
        path = (path[: -len(above)] + above)[-max(len(groups[0][0]), 1) :]
        for index in path:
            sections.pop(index, None)
        name = ", ".join("".join(grid[index]) for index in path)
        sections |= {index: name for index in rows if index not in alone or not INTERRUPTION.search(grid[index][0])}
    return sections


def _could_name_a_section(text: str, labels: set[str]) -> bool:
    """Not a remark, nor a row like the others whose cells were left empty."""
    is_remark = len(text) > 100 or (text.endswith((".", "!")) and not PART.match(text)) or INTERRUPTION.search(text)
    return not is_remark and _shape(text) not in labels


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
    """Names of groups, each spanning the names of its columns, which repeat or have no row label beside them."""
    spanned = [at for at in range(1, len(upper)) if upper[at] in ("", upper[at - 1]) and any(upper[:at])]
    names = [name for name in lower if name]
    if 2 * sum(lower[at] not in ("", lower[at - 1]) for at in spanned) <= len(spanned):
        return False
    if any(_sort(name) == VALUE or len(name.split()) > 4 for name in names) or max(map(len, upper)) > 80:
        return False
    under_groups = [lower[at] for at in {*spanned, *(at - 1 for at in spanned)}]
    if all(under_groups) and len(set(under_groups)) <= len(under_groups) / 2:
        return True
    return lower[0] in ("", upper[0]) and bool(lower[spanned[0] - 1]) and all(_sort(name) != VALUE for name in upper)


def count_column_names(cells: Row) -> int:
    return sum(bool(COLUMN_NAME.search(cell)) and len(cell.split()) <= 3 for cell in cells)


def _are_labels(first: Row, body: Sequence[Row]) -> bool:
    """Short, and not among the values beneath them."""
    repeated = any(name and name == cell for row in body for name, cell in zip(first, row, strict=False))
    return not repeated and all(len(name.split()) <= 3 for name in first) and not WEEKDAY.match(first[0])


def is_value(text: str) -> bool:
    """A date, a time, a figure or a numbered week, and nothing else."""
    rest = WEEKDAY.sub("", text)
    return not rest or _sort(rest) == VALUE or text in (*month_name, *month_abbr) or bool(PART.fullmatch(text))


def _sort(cell: str) -> int:
    if not re.search(r"\d", cell):
        return WORDS
    return MIXED if NOT_A_WORD.sub("", cell) else VALUE


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _count_titles(rows: Sequence[Row]) -> int:
    """Lines of one cell above the table proper."""
    return next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1 or (len(row) == 2 and row[1])), 0)


def _column_names(head: Sequence[Row]) -> list[str]:
    """A name in an upper row spans the empty cells to its right."""
    levels = [list(row) for row in head]
    for upper, lower in pairwise(levels):
        group = ""
        for column, name in enumerate(upper):
            if name:
                group = name if lower[column] not in ("", name) else ""
            upper[column] = name or group
    return [" ".join(dict.fromkeys(filter(None, names))) for names in zip(*levels, strict=True)]
