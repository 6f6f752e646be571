"""Shapes that change the meaning of words: underlines, crossings-out, fraction bars and bullets."""

from bisect import bisect_left
from dataclasses import replace

from plugins.parsers.pdf.characters import CROSSED_OUT
from plugins.parsers.pdf.layout.lines import rows_of, text_of
from plugins.parsers.pdf.model import Page, Rule, Word
from plugins.parsers.typography import STRUCK_OUT, grouped

_MOST_BULLETS = 150  # more are the points of a chart


def apply_marks(page: Page) -> None:
    """Mark the words, and take the rules that were theirs off the page."""
    words = sorted((word for word in page.words if word.style.turn == page.turn), key=lambda word: word.base)
    bases = [word.base for word in words]

    def near(rule: Rule) -> list[Word]:
        return [w for w in words[bisect_left(bases, rule.at - 24) : bisect_left(bases, rule.at + 24)] if w.text]

    for stroke in page.strokes:
        _cross_out(stroke, near(stroke), page)
    page.across = [
        rule
        for rule in page.across
        if _meets_a_vertical(rule, page)
        or not (_cross_out(rule, beside := near(rule), page) or _fraction(rule, beside) or _underline(rule, beside))
    ]
    page.words = [word for word in page.words if word.text]
    # A ring, an arrow or a cross over a paragraph may mean anything.
    page.unclear |= any(box.holds(*w.centre) for box in page.drawings for w in page.words if w.text != CROSSED_OUT)


def add_drawn_bullets(page: Page) -> None:
    """Browsers draw a list's bullets as shapes."""
    for dot in page.dots if len(page.dots) <= _MOST_BULLETS else ():
        level = [word for word in page.words if 0.1 < (word.base - dot.centre[1]) / word.style.size < 0.55]
        near = [word for word in level if word.x1 > dot.x0 - word.style.size and word.x0 < dot.x1 + 2 * word.style.size]
        first = min(near, key=lambda word: word.x0, default=None)
        if first and first.x0 > dot.x1 and dot.width < 0.5 * first.style.size:
            page.words.append(Word("•", dot.x0, dot.x1, first.base, first.style, first.order - 1))


def _meets_a_vertical(rule: Rule, page: Page) -> bool:
    crossing = (other for other in page.down if other.start - 1 < rule.at < other.end + 1)
    return any(min(abs(other.at - rule.start), abs(other.at - rule.end)) < 1.5 for other in crossing)


def _underline(rule: Rule, near: list[Word]) -> bool:
    along = [word for word in near if rule.start < (word.x0 + word.x1) / 2 < rule.end]
    above = [word for word in along if -0.03 <= (rule.at - word.base) / word.style.size < 0.3]
    if found := _as_long_as(rule, above, 1.5):
        for word in above:
            word.underlined = True
    return found


def _cross_out(rule: Rule, near: list[Word], page: Page) -> bool:
    level = [word for word in near if 0.12 < (word.base - rule.at) / word.style.size < 0.55]
    crossed = sorted((word for word in level if _crossed_letters(word, rule)), key=lambda word: word.x0)
    if not _as_long_as(rule, crossed, 1.5) or rule.end - rule.start < 0.4 * crossed[0].style.size:
        page.unclear |= len(crossed) > 1
        return False
    first, last = crossed[0], crossed[-1]
    # The old text and the new often have no space between them.
    before, after = first.text[: _crossed_letters(first, rule)[0]], last.text[_crossed_letters(last, rule)[-1] + 1 :]
    above = [w for w in near if w.order > last.order and 0.3 < (first.base - w.base) / w.style.size < 1.6]
    typed = [w for row in rows_of(above) for s in row if s.x0 < rule.end and rule.start < s.x1 for w in s.words]
    parts = [part for part in (before, CROSSED_OUT, after, *(w.text for w in typed)) if any(map(str.isalnum, part))]
    page.words.append(replace(first, text=" ".join(parts), x1=last.x1))
    for word in crossed + typed:
        word.text = ""
    page.withheld.add(STRUCK_OUT)
    return True


def _crossed_letters(word: Word, rule: Rule) -> list[int]:
    step = (word.x1 - word.x0) / len(word.text)
    return [index for index in range(len(word.text)) if rule.start < word.x0 + (index + 0.5) * step < rule.end]


def _as_long_as(rule: Rule, words: list[Word], slack: float) -> bool:
    if not words:
        return False
    slack *= words[0].style.size
    return min(word.x0 for word in words) - slack < rule.start and rule.end < max(word.x1 for word in words) + slack


def _fraction(bar: Rule, near: list[Word]) -> bool:
    # A fraction's bar is level with the minus and equals signs beside it; an underline is below its neighbours.
    level = [word for word in near if 0.15 < (word.base - bar.at) / word.style.size < 0.4]
    beside = [word for word in level if -1 < max(bar.start - word.x1, word.x0 - bar.end) < word.style.size]
    if not beside:
        return False
    size = max(word.style.size for word in beside)
    within = [word for word in near if bar.start - 1.5 < word.x0 and word.x1 < bar.end + 1.5]
    above = [word for word in within if 0 < bar.at - word.base < (1.0 if word.style.size < size else 0.8) * size]
    below = [word for word in within if 0.3 * size < word.base - bar.at < 1.3 * size]
    if not (above and below and _as_long_as(bar, above + below, 0.5)):
        return False
    text = "/".join(grouped(text_of(sorted(part, key=lambda word: word.x0))) for part in (above, below))
    for word in above + below:
        word.text = ""
    whole = above[0]
    whole.text, whole.x0, whole.x1, whole.base, whole.spaced = text, bar.start, bar.end, beside[0].base, True
    whole.style = whole.style._replace(size=size, math=True)
    return True
