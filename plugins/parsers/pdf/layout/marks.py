"""Shapes that change the meaning of words: underlines, crossings-out, fraction bars and bullets."""

import re
from bisect import bisect_left

from plugins.parsers.pdf.layout.lines import text_of
from plugins.parsers.pdf.model import Page, Rule, Word

_MOST_BULLETS = 150  # more are the points of a chart


def apply_marks(page: Page) -> None:
    """Mark the words, and take the rules that were theirs off the page."""
    if not page.across:
        return
    words = sorted((word for word in page.words if word.style.turn == page.turn), key=lambda word: word.base)
    bases = [word.base for word in words]
    remaining = []
    for rule in page.across:
        near = [
            word for word in words[bisect_left(bases, rule.at - 24) : bisect_left(bases, rule.at + 24)] if word.text
        ]
        if _meets_a_vertical(rule, page) or not (_fraction(rule, near) or _mark(rule, near)):
            remaining.append(rule)
    page.across = remaining
    page.words = [word for word in page.words if word.text]


def add_drawn_bullets(page: Page) -> None:
    """Browsers draw a list's bullets as shapes."""
    if len(page.dots) > _MOST_BULLETS:
        return
    for dot in page.dots:
        middle = (dot.top + dot.bottom) / 2
        level = [word for word in page.words if 0.1 < (word.base - middle) / word.style.size < 0.55]
        near = [word for word in level if word.x1 > dot.x0 - word.style.size and word.x0 < dot.x1 + 2 * word.style.size]
        first = min(near, key=lambda word: word.x0, default=None)
        if first and first.x0 > dot.x1 and dot.x1 - dot.x0 < 0.5 * first.style.size:
            page.words.append(Word("•", dot.x0, dot.x1, first.base, first.style, first.order - 1))


def _meets_a_vertical(rule: Rule, page: Page) -> bool:
    return any(
        other.start - 1 < rule.at < other.end + 1 and min(abs(other.at - rule.start), abs(other.at - rule.end)) < 1.5
        for other in page.down
    )


def _mark(rule: Rule, near: list[Word]) -> bool:
    along = [word for word in near if rule.start < (word.x0 + word.x1) / 2 < rule.end]
    above = [word for word in along if -0.03 <= (rule.at - word.base) / word.style.size < 0.3]
    if _as_long_as(rule, above, 1.5):
        for word in above:
            word.underlined = True
        return True
    crossed = [word for word in along if 0.15 < (word.base - rule.at) / word.style.size < 0.45]
    if _as_long_as(rule, crossed, 0.6):
        for word in crossed:
            word.struck = True
        return True
    return False


def _as_long_as(rule: Rule, words: list[Word], slack: float) -> bool:
    if not words:
        return False
    slack *= words[0].style.size
    return min(word.x0 for word in words) - slack < rule.start and rule.end < max(word.x1 for word in words) + slack


def _fraction(bar: Rule, near: list[Word]) -> bool:
    # A fraction's bar is level with the minus and equals signs beside it; an underline is below its neighbours.
    beside = [
        word
        for word in near
        if 0.15 < (word.base - bar.at) / word.style.size < 0.4
        and -1 < max(bar.start - word.x1, word.x0 - bar.end) < word.style.size
    ]
    if not beside:
        return False
    size = max(word.style.size for word in beside)
    within = [word for word in near if bar.start - 1.5 < word.x0 and word.x1 < bar.end + 1.5]
    above = [word for word in within if 0 < bar.at - word.base < (1.0 if word.style.size < size else 0.8) * size]
    below = [word for word in within if 0.3 * size < word.base - bar.at < 1.3 * size]
    if not (above and below and _as_long_as(bar, above + below, 0.5)):
        return False
    text = "/".join(_bracketed(text_of(sorted(part, key=lambda word: word.x0))) for part in (above, below))
    for word in above + below:
        word.text = ""
    whole = above[0]
    whole.text, whole.x0, whole.x1, whole.base, whole.spaced = text, bar.start, bar.end, beside[0].base, True
    whole.style = whole.style._replace(size=size, math=True)
    return True


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|[^\W\d]", text) else f"({text})"
