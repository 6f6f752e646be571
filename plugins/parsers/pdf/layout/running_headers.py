"""Running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress

from plugins.parsers.pdf.layout.lines import text_of
from plugins.parsers.pdf.model import Page, Row, Span
from ragcore import Block, BlockKind, Locator

_MARGIN = 0.16  # of the page's height
_OUTER_MARGIN = 0.075  # body text hardly ever stands here
_PAGE_NUMBER = re.compile(
    r"[-–—|\[( ]*(?:(?P<named>p\.|pg\.?|p ?a ?g ?e|seite|p[aá]gina|slide) ?)?(?P<number>\d{1,4}|[ivx]{1,5})"
    r"(?: ?(?:/|of|von|de|sur|di) ?\d{1,4})?[-–—|\]) ]*(?:p ?a ?g ?e)?",
    re.I,
)
_SET_OFF_NUMBER = re.compile(r"(?:\bpage|\bp\.|[|•·–—-]) ?\d+(?: ?(?:of|/) ?\d+)?$|^\d+ ?[|•·]", re.I)
# What a browser prints around a page: the time and the title above, the address and the page number below.
_BROWSER_MARGIN = re.compile(r"^\d+[/.-]\d+[/.-]\d+,? \d\d?:\d\d\b|^(?:https?|file|about):.* \d+/\d+$")

_Key = tuple[str, int, int, int | None]  # the text, its size, its distance from the edge, and its number's offset


def drop_furniture(pages: list[tuple[Page, list[Row]]]) -> list[tuple[int, str]]:
    """Remove from the rows what stands in the margin of several of these neighbouring pages.

    Returns each page's number with the wording, less any page number, of what was removed from it.
    """
    sizes = Counter(row[0].size for _, rows in pages for row in rows for _ in row[0].words)
    body = max(sizes, key=lambda size: sizes[size], default=0)
    seen: defaultdict[_Key, set[int]] = defaultdict(set)
    candidates = []
    for page, rows in pages:
        for row, distance in _margin_rows(page, rows):
            keys = [list(_keys(span, page, distance, body)) for span in row]
            for key in (key for span_keys in keys for key in span_keys):
                seen[key].add(page.number)
            candidates.append((page, rows, row, distance, keys))

    def repeats(key: _Key, outer: bool) -> bool:
        text, size, distance, offset = key
        count = len(set().union(*(seen.get((text, size, distance + shift, offset), ()) for shift in (-1, 0, 1))))
        return count >= 2 and (count >= 0.4 * len(pages) or (outer and count >= 3) or offset is not None)

    removed = []
    for page, rows, row, distance, keys in candidates:
        outer = abs(distance) < _OUTER_MARGIN * page.height
        drop = [any(repeats(key, outer) for key in span_keys) for span_keys in keys]
        numbered = [_is_page_number(span, page, found, len(row)) for span, found in zip(row, drop, strict=True)]
        kept = [span for span, *reasons in zip(row, drop, numbered, strict=True) if not any(reasons)]
        # A book names the current section beside the page number, and that may change on every page.
        if any(numbered) and distance > 0 and len(row) == 2 and row[1].x0 - row[0].x1 > 4 * body:
            kept = [span for span in kept if span.size > body or page.number == 1]
        if outer and _is_a_browsers(row):
            row.clear()
        elif (outer or not kept or any(numbered)) and sum(map(len, rows)) > len(row) - len(kept) - any(numbered):
            removed += [(page.number, _wording(span, page)) for span in compress(row, drop)]
            row[:] = kept
    for page, rows in pages:
        rows[:] = [row for row in rows if row]
        if len(rows) > 1 and _is_only_the_number(rows[-1], rows[-2], page):
            rows.pop()
    return removed


def stated_once(removed: list[tuple[int, str]], body: list[Block]) -> list[Block]:
    """A header or footer may be the only place that gives the term, or the instructor's address."""
    counts = Counter(text for _, text in removed)
    first_pages = {text: page for page, text in reversed(removed)}
    said = " ".join(word for block in body for word in block.text.split()).casefold() if removed else ""
    unsaid = [text for text, count in counts.items() if count > 1 and text.casefold() not in said]
    return [Block(BlockKind.PARAGRAPH, text, Locator(page=first_pages[text])) for text in unsaid]


def _wording(span: Span, page: Page) -> str:
    text = text_of(span.words, page.right_to_left)
    if _PAGE_NUMBER.fullmatch(text):
        return ""
    number = _SET_OFF_NUMBER.search(text)
    counts_pages = number and re.search(rf"\b{page.number}\b", number[0])
    return (_SET_OFF_NUMBER.sub("", text) if counts_pages else text).strip(" |•·–—-,")


def _is_only_the_number(row: Row, above: Row, page: Page) -> bool:
    """LaTeX sets the page number far from the edge, and a full page comes close to it."""
    span = row[0]
    is_the_number = len(row) == 1 and [word.text for word in span.words] == [str(page.number)]
    return is_the_number and span.base > 0.8 * page.height and all(abs(span.x0 - other.x0) > 1 for other in above)


def _is_a_browsers(row: Row) -> bool:
    text = " ".join(word.text for word in sorted((w for span in row for w in span.words), key=lambda w: w.order))
    return row[0].size < 9 and len(row) > 1 and bool(_BROWSER_MARGIN.search(text))


def _margin_rows(page: Page, rows: list[Row]) -> Iterator[tuple[Row, float]]:
    """The rows that white space sets off at the top or bottom, with their distance (negative from the bottom)."""
    for ordered, edge in ((rows[:5], 0.0), (rows[:-6:-1], page.height)):
        pending = []
        for index, row in enumerate(ordered[:4]):
            span = row[0]
            if span.table or abs(span.base - edge) > _MARGIN * page.height:
                break
            pending.append((row, span.base - edge))
            inner = ordered[index + 1][0] if index + 1 < len(ordered) else None
            outer = abs(span.base - edge) < _OUTER_MARGIN * page.height
            if inner is None or abs(inner.base - span.base) > (1.45 if outer else 1.9) * span.size:
                yield from pending
                pending = []


def _keys(span: Span, page: Page, distance: float, body: float) -> Iterator[_Key]:
    text, place = text_of(span.words), round(distance / 3)
    outer = abs(distance) < _OUTER_MARGIN * page.height
    if distance > 0 and span.size > (1.45 if outer and page.height > page.width else 1.1) * body:
        return  # a title that several pages or slides share
    if outer or distance < 0 or not span.words[0].style.bold or span.size < body:
        yield text, round(span.size), place, None
    # "Week 3" at the top of page 3 is a heading.
    plain = span.size < body and not span.words[0].style.bold
    if _PAGE_NUMBER.fullmatch(text) or _SET_OFF_NUMBER.search(text) or plain or (outer and distance < 0):
        for found in re.finditer(r"(?<!\d)\d{1,4}(?!\d)", text):
            yield f"{text[: found.start()]}#{text[found.end() :]}", round(span.size), place, int(found[0]) - page.number


def _is_page_number(span: Span, page: Page, repeats: bool, spans_in_row: int) -> bool:
    found = _PAGE_NUMBER.fullmatch(text_of(span.words))
    if not found:
        return False
    number = found["number"]
    alone_at_the_foot = spans_in_row == 1 and span.base > page.height / 2
    return repeats or bool(found["named"]) or (alone_at_the_foot and (number == str(page.number) or number.islower()))
