"""From words to rows of spans, and from those to lines of text."""

import re
from collections import Counter
from collections.abc import Container
from itertools import pairwise
from operator import attrgetter

from plugins.parsers.pdf.characters import (
    ARABIC,
    RIGHT_TO_LEFT,
    is_right_to_left,
    logical_order,
    with_brackets_facing_in,
)
from plugins.parsers.pdf.model import Line, Row, Span, Word

CHOICES = "☐☑☒✓✔✗✘"  # they lead an item as a bullet does, and are part of what it says
BULLETS = f"•◦▪▫■□●○◆◇♦❖➢➤►▶▸▹‣⁃∙·❑❒➔⮚★◉{CHOICES}"
NUMBER = r"(?!\(\d{3})\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{2,5}|[IVX]{2,5})[.)]|\[\d{1,3}\]"
GAP = 0.85  # in font sizes: wider than a space, and no wider than the gap between two columns

_MARKER = re.compile(rf"[{BULLETS}*∗o§–—−-]|{NUMBER}")
_RELATION = re.compile("[=≠≈≡≤≥<>∑∫∏√→⇒⇔∈⊂⊆∝]")
_PROSE_WORD = re.compile(r"\b(?!sin|cos|tan|log|exp|lim|max|min|det|mod)[^\W\d_]{3,}")
_NOT_AN_EXPONENT = re.compile(r"(?:st|nd|rd|th|e|er|re|ème|o|a|TM)?[^\w−]*", re.I)
_NEARBY = 8  # characters in the file
_x0 = attrgetter("x0")


def rows_of(words: list[Word]) -> list[Row]:
    """From top to bottom; in each, the spans in reading order."""
    levels: list[list[Word]] = []
    base = size = 0.0
    for word in sorted(words, key=attrgetter("base")):
        if levels and word.base - base < 0.2 * size:
            levels[-1].append(word)
        else:
            levels.append([word])
            base, size = word.base, word.style.size
    rows = [_spans(level) for level in levels]
    if tab_stops := _tab_stops(rows):
        rows = [_spans(level, tab_stops) for level in levels]
    # Superscripts, subscripts and bullets stand a little off their line's baseline.
    for upper, lower in pairwise(rows):
        if upper and lower and lower[0].base - upper[0].base < 0.6 * max(span.size for span in upper + lower):
            _adopt(upper, lower)
            _adopt(lower, upper)
    for upper, between, lower in zip(rows, rows[1:], rows[2:], strict=False):
        if upper and lower and not between:
            _adopt(upper, lower)
    return group_spans([span for row in rows for span in row])


def _tab_stops(rows: list[Row]) -> set[int]:
    """Where several cells start. Elsewhere a narrow gap is only a space."""
    clear = Counter(round(span.x0) for row in rows if len(row) > 1 for span in row)
    placed = Counter(round(word.x0) for row in rows for span in row for word in span.words[1:] if word.placed)
    return {x for x in clear + placed if clear[x] > 1 or clear[x] + placed[x] > 3}


def _adopt(row: Row, neighbour: Row) -> None:
    """Move into `row` the neighbour's spans that touch a larger or longer one of its own."""
    for small in list(neighbour):
        for host in row:
            shorter = len(small.words) < len(host.words)
            lesser = small.size < (1.1 if shorter else 0.9) * host.size
            touches = small.x0 < host.x1 + GAP * host.size and host.x0 < small.x1 + GAP * host.size
            if lesser and touches and abs(small.base - host.base) < 0.6 * host.size and _is_part_of(small, host):
                base = host.base
                neighbour[:] = [span for span in neighbour if span is not small]
                row[:] = _spans([word for span in (*row, small) for word in span.words])
                for span in row:
                    span.base = base
                break


def _is_part_of(small: Span, host: Span) -> bool:
    """And not a line of the next cell or column."""
    if len(small.words) == 1 and _MARKER.fullmatch(small.words[0].text):
        return True
    if small.size < 0.9 * host.size:
        return len(small.words) < 3 or _written_together(small.words, host.words)
    return abs(small.base - host.base) < 0.35 * host.size or any(word.style.math for word in small.words)


def group_spans(spans: list[Span]) -> list[Row]:
    rows: list[Row] = []
    for span in sorted(spans, key=attrgetter("base")):
        first = rows[-1][0] if rows else None
        if first and not (span.table or first.table) and span.base - first.base < 0.4 * min(span.size, first.size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=_x0) for row in rows]


def _spans(words: list[Word], tab_stops: Container[int] = ()) -> Row:
    words.sort(key=_x0)
    groups = [[words[0]]]
    for word in words[1:]:
        group = groups[-1]
        last, size = group[-1], word.style.size
        if not _are_apart(last, word, tab_stops):
            # Shadows and imitation bold draw a word twice.
            if word.text != last.text or word.x0 - last.x0 > 0.3 * (last.x1 - last.x0):
                group.append(word)
        elif len(group) == 1 and word.x0 - last.x1 < 3.5 * size and _leads_an_item(last, len(groups) == 1):
            group.append(word)
        else:
            groups.append([word])
    spans = []
    for group in groups:
        main = group[len(group) // 2]
        if main.style.size < group[0].style.size or main.style.size < group[-1].style.size:
            sized = [word for word in group if word.text not in BULLETS] or group
            main = max(sized, key=lambda word: word.style.size)
        spans.append(Span(group, group[0].x0, group[-1].x1, main.base, main.style.size, group[0].order))
    return spans


def _are_apart(last: Word, word: Word, tab_stops: Container[int]) -> bool:
    gap = (word.x0 - last.x1) / word.style.size
    if gap < 0.2 or word.style.math or word.style.mono:
        return gap >= GAP
    if gap < 0.45:
        # No wider than a space in a wide font. A centred cell starts a little after its column does.
        starts_a_column = any(x in tab_stops for x in range(round(last.x1) + 1, round(word.x0) + 1))
        return starts_a_column and (word.placed or not _written_together([last], [word]))
    return gap >= GAP or word.placed or round(word.x0) in tab_stops or not _written_together([last], [word])


def _written_together(one: list[Word], other: list[Word]) -> bool:
    """Whether the file has the two runs of words next to each other, or one within the other."""
    ends = [(min(w.order for w in run), max(w.order + len(w.text) for w in run)) for run in (one, other)]
    return max(start for start, _ in ends) - min(end for _, end in ends) < _NEARBY


def _leads_an_item(word: Word, starts_the_row: bool) -> bool:
    return bool(_MARKER.fullmatch(word.text)) if starts_the_row else word.text in "•◦▪●■☐☑☒"


def text_of(words: list[Word], right_to_left: bool = False) -> str:
    """The text of words that stand on one line, given in the page's reading direction."""
    main = max(words, key=lambda word: word.style.size if word.text not in BULLETS else 0)
    size, parts, last, script = main.style.size, [], None, ""
    for word in words:
        text, was = word.text, script
        if last is not None:
            gap = word.x0 - last.x1
            apart = gap > 0.17 * word.style.size or (word.spaced and gap > -0.2 * size) or last.text in BULLETS
            apart = apart or text in CHOICES
            script = _script(word, main) if word.style.size < 0.86 * size and (was or gap < 0.25 * size) else ""
            if script and script != was:
                text = script + (f"({text})" if re.search(r"\w[-+−=/]\w", text) else text)
            elif apart or (was and not script and text[0].isalnum()):
                parts.append(" ")
        parts.append(text)
        last = word
    if right_to_left or (not (joined := "".join(parts)).isascii() and RIGHT_TO_LEFT.search(joined)):
        return _in_logical_order(parts, right_to_left)
    return joined


def _script(word: Word, main: Word) -> str:
    """Without a sign, ten cubed would be read as 103."""
    rise = (main.base - word.base) / main.style.size
    if rise > 0.2 and (main.style.math or word.style.math or not _NOT_AN_EXPONENT.fullmatch(word.text)):
        return "^"
    return "_" if rise < -0.08 and (word.style.math or main.style.math) else ""


def _in_logical_order(parts: list[str], right_to_left: bool) -> str:
    """Turn round each run of words that goes against the line's direction, and read numbers by what they follow."""
    if any(map(str.isalpha, text := "".join(parts))) and is_right_to_left(text) != right_to_left:
        parts, right_to_left = parts[::-1], not right_to_left

    def direction(part: str) -> bool | None:
        return True if RIGHT_TO_LEFT.search(part) else False if any(map(str.isalpha, part)) else None

    start = end = None
    for index, found in enumerate([*map(direction, parts), right_to_left]):
        if found is right_to_left and start is not None and end is not None:
            parts[start:end] = parts[start:end][::-1]
            start = None
        elif found is (not right_to_left):
            start, end = index if start is None else start, index + 1
    before = ""  # the last word that has letters
    for index, part in enumerate(parts):
        in_right_to_left = RIGHT_TO_LEFT.search(before) if before else right_to_left
        if in_right_to_left and any(map(str.isdigit, part)) and not RIGHT_TO_LEFT.search(part):
            parts[index] = logical_order(list(part), bool(ARABIC.search(before)))
        before = part if direction(part) is not None else before
    return with_brackets_facing_in("".join(parts))


def line_of(row: Row, right_to_left: bool) -> Line:
    words = row[0].words if len(row) == 1 else [word for span in row for word in span.words]
    first, main = words[0], row[0] if len(row) == 1 else max(row, key=lambda span: len(span.words))
    marked = len(words) > 1 and bool(_MARKER.fullmatch(first.text))
    if marked and first.text in "o§" and first.style[1:6] != words[1].style[1:6]:
        first.text = "•"  # Word's second-level bullet is a Courier "o"
    body = words[1:] if marked else words
    lettered = [word for word in body if word.text.isalnum() or any(map(str.isalnum, word.text))] or body
    styles = {word.style for word in lettered}
    mono = all(style.mono for style in styles) and not (marked and first.text in BULLETS)
    text = _spaced_as_typed(words) if mono else text_of(words, right_to_left)
    colours = {_hue(style.colour) for style in styles}
    first_end = next((left.x1 for left, right in pairwise(words) if right.x0 - left.x1 > 1), words[-1].x1)
    return Line(
        text=text,
        x0=first.x0,
        x1=row[-1].x1,
        base=main.base,
        size=main.size,
        first_word=first_end - first.x0,
        indent=body[0].x0,
        bold=all(style.bold for style in styles),
        italic=all(style.italic for style in styles),
        underlined=all(word.underlined for word in lettered),
        mono=mono,
        formula=not mono and _is_formula(text, words),
        colour=colours.pop() if len(colours) == 1 else -1,
        opens_marked=lettered[0].style.bold or lettered[0].underlined,
        closes_marked=lettered[-1].style.bold or lettered[-1].underlined,
        tabbed=len(row) > 1 and any(right.x0 - left.x1 > 2 * main.size for left, right in pairwise(row)),
    )


def _hue(colour: int) -> int:
    """Pasted text is often dark grey, which nobody means as a colour."""
    return 0 if max(colour.to_bytes(3, "big")) < 0x58 else colour


def _spaced_as_typed(words: list[Word]) -> str:
    longest = max(words, key=lambda word: len(word.text))
    width = max((longest.x1 - longest.x0) / len(longest.text), 1)
    gaps = [round((right.x0 - left.x1) / width) or int(right.spaced) for left, right in pairwise(words)]
    return words[0].text + "".join(" " * min(gap, 80) + word.text for gap, word in zip(gaps, words[1:], strict=True))


def _is_formula(text: str, words: list[Word]) -> bool:
    if not _RELATION.search(text):
        return False
    prose = sum(map(len, _PROSE_WORD.findall(text)))
    if any(word.style.math or word.style.symbols == "symbol" for word in words[1:]):
        return prose < 0.3 * len(text)
    return prose == 0 and bool(re.search(r"[a-z^]", text)) and "=" in text
