"""From the words on a few neighbouring pages to their lines and tables in reading order."""

from collections import Counter
from collections.abc import Iterator

from plugins.parsers.pdf.characters import is_right_to_left
from plugins.parsers.pdf.layout.aligned_tables import with_aligned_tables
from plugins.parsers.pdf.layout.columns import regions_of, text_boxes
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
        rows = with_aligned_tables(rows, page, before_columns=True)
        regions = text_boxes(rows) if page.is_slide else regions_of(rows)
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
    _stand_up_headers(page)
    rows = rows_of([word for word in page.words if word.style.turn == page.turn])
    return sorted(rows + [[Span.holding(table)] for table in tables], key=lambda row: row[0].base)


def _stand_up_headers(page: Page) -> None:
    """Turned lines that start level with each other are the names of the narrow columns below them."""
    turned = [word for word in page.words if word.style.turn != page.turn and word.text.count(" ") < 6]
    for word in [word for word in turned if sum(abs(word.base - other.base) < 6 for other in turned) > 1]:
        if any(0 < other.base - word.base < 30 and abs(other.centre[0] - word.x0) < 20 for other in page.words):
            word.style, page.unclear = word.style._replace(turn=page.turn), True


def _sideways(page: Page) -> Word | None:
    """The text that runs in another direction than the page's, as one piece."""
    words = [word for word in page.words if word.style.turn != page.turn]
    text = " ".join(word.text for word in words)
    return Word(text, 0, 1, page.height, words[0].style._replace(size=1), 0) if words else None


def _mirror_if_right_to_left(page: Page) -> None:
    if not is_right_to_left("".join([word.text for word in page.words])):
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
        item.page, item.region = page.number, number
        if isinstance(item, Line):
            item.left, item.right = left, right
        yield item
