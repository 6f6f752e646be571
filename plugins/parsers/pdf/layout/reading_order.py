"""From the words on a few neighbouring pages to their lines and tables in reading order."""

from collections import Counter
from collections.abc import Iterator

from plugins.parsers.pdf.characters import RIGHT_TO_LEFT
from plugins.parsers.pdf.layout.aligned_tables import with_aligned_tables
from plugins.parsers.pdf.layout.columns import regions_of
from plugins.parsers.pdf.layout.lines import line_of, rows_of
from plugins.parsers.pdf.layout.marks import add_drawn_bullets, apply_marks
from plugins.parsers.pdf.layout.ruled_tables import take_tables
from plugins.parsers.pdf.layout.running_headers import drop_furniture
from plugins.parsers.pdf.model import Box, Line, Page, Row, Rule, Span, Table, Word


def lay_out(pages: list[Page]) -> tuple[list[Line | Table], list[tuple[int, str]]]:
    """The pages' content, and their running headers and footers as `drop_furniture` gives them."""
    prepared = [(page, _rows(page)) for page in pages]
    furniture = drop_furniture(prepared)
    items: list[Line | Table] = []
    sideways = [_sideways(page) for page in pages]
    repeats = Counter(word.text for word in sideways if word)
    for (page, rows), aside in zip(prepared, sideways, strict=True):
        regions = regions_of(with_aligned_tables(rows, page, only_wrapped=True))
        if aside and (repeats[aside.text] < max(2, len(pages) / 2) or not rows):  # else a watermark or a margin stamp
            regions += [rows_of([aside])]
        for number, region in enumerate(regions):
            items += _region(region, number, page)
    return items, furniture


def _rows(page: Page) -> list[Row]:
    _mirror_if_right_to_left(page)
    apply_marks(page)
    add_drawn_bullets(page)
    tables = take_tables(page)
    rows = rows_of([word for word in page.words if word.style.turn == page.turn])
    rows += [[Span.holding(table)] for table in tables]
    return sorted(rows, key=lambda row: row[0].base)


def _sideways(page: Page) -> Word | None:
    """The text that runs in another direction than the page's, as one piece."""
    words = [word for word in page.words if word.style.turn != page.turn]
    if not words:
        return None
    return Word(" ".join(word.text for word in words), 0, 1, page.height, words[0].style._replace(size=1), 0)


def _mirror_if_right_to_left(page: Page) -> None:
    text = "".join([word.text for word in page.words])
    if text.isascii() or 2 * len(RIGHT_TO_LEFT.findall(text)) <= sum(map(str.isalpha, text)):
        return
    page.right_to_left, width = True, page.width
    for word in page.words:
        word.x0, word.x1, word.spaced = width - word.x1, width - word.x0, False
    page.across = [Rule(at, width - end, width - start) for at, start, end in page.across]
    page.down = [Rule(width - at, start, end) for at, start, end in page.down]
    page.fills = [(Box(width - x1, top, width - x0, bottom), colour) for (x0, top, x1, bottom), colour in page.fills]
    page.dots = [Box(width - x1, top, width - x0, bottom) for x0, top, x1, bottom in page.dots]


def _region(rows: list[Row], number: int, page: Page) -> Iterator[Line | Table]:
    items = [row[0].table or line_of(row, page.right_to_left) for row in with_aligned_tables(rows, page)]
    lines = [item for item in items if isinstance(item, Line)]
    left = min((line.x0 for line in lines), default=0)
    ends = sorted((line.x1 for line in lines), reverse=True)
    # One line that sticks out, such as a long address, does not show where the others wrap.
    right = ends[1] if len(ends) > 8 and ends[1] - ends[3] < 6 else max(ends, default=0)
    for item in items:
        item.page = page.number
        if isinstance(item, Line):
            item.region, item.left, item.right = number, left, right
        yield item
