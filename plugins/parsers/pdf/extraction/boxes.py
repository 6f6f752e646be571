"""Check boxes and radio buttons: a form's own, and those that are only drawn, as on a printed or flattened form."""

import pypdfium2 as pdfium

from plugins.parsers.pdf.characters import TICKED, UNTICKED
from plugins.parsers.pdf.extraction.pictures import INK, Picture, render
from plugins.parsers.pdf.model import Box, Page, Style, Word

_TICKS = frozenset("xX×✓✔✗✘•●■")
_EMPTY, _FULL = frozenset("☐□❏❑❒◻○◯"), frozenset("☑☒■●◉⦿")
_MOST_SHAPES = 300  # more are the points of a chart


def add_choice(text: str, box: Box, page: Page) -> None:
    """Put the text on the line of its label, in the place of whatever is printed in the box."""
    if text in (TICKED, UNTICKED):  # a field may reach over its label
        box = box._replace(x1=min(box.x1, box.x0 + 1.2 * (box.bottom - box.top)))
    page.words = [word for word in page.words if not box.holds(*word.centre)]
    page.dots = [dot for dot in page.dots if not box.holds(*dot.centre)]
    label = _label(box, page) or Word("", box.x0, box.x1, box.centre[1] + 3, Style(10, turn=page.turn), 0)
    page.words.append(Word(text, box.x0, box.x1, label.base, label.style._replace(mono=False), label.order))


def read_drawn_boxes(source: pdfium.PdfPage, page: Page) -> None:
    """Put a character in the place of each box, and of whatever ticks it."""
    empty, full = ([word for word in page.words if word.text in signs] for signs in (_EMPTY, _FULL))
    for word in empty:
        for other in full:  # alone, either sign is a bullet
            if abs(other.x0 - word.x0) < (8 * word.style.size if abs(other.base - word.base) < 2 else 2):
                word.text, other.text = UNTICKED, "☒" if other.text == "☒" else TICKED
        if any(other.text in _TICKS and word.box.holds(*other.centre) for other in page.words):
            add_choice(TICKED, word.box, page)
    if len(page.dots) > _MOST_SHAPES or not (labels := _labels(page)):
        return
    picture = render(source, page.turn, 3)
    shown = [box for box in labels if picture.contrast(box.inset(-1)) > INK / 2]
    blank = [box for box in shown if _is_blank(box, picture)]
    # With no empty box of their size to compare them with, round or solid shapes are icons or a chart's key.
    square = [b for b in shown if any(b.inset(-3).holds(r.at, r.start) and r.end < b.bottom + 3 for r in page.down)]
    models = blank + [box for box in square if picture.contrast(box.inset(0.27 * box.width)) > INK]
    boxes = [box for box in shown if any(abs(box.width - other.width) < 1.5 for other in models)]
    for box in boxes:
        if boxes != blank or 0 < labels[box].x0 - box.x1 < 2 * labels[box].style.size:
            add_choice(UNTICKED if box in blank else TICKED, box, page)


def _label(box: Box, page: Page) -> Word | None:
    """The nearest word on the box's line, preferring the one that follows it."""
    level = [word for word in page.words if box.top - 2 < word.centre[1] < box.bottom + 2 and word.text not in _TICKS]
    return min(level, key=lambda word: max(word.x0 - box.x1, box.x0 - word.x1 + word.style.size), default=None)


def _labels(page: Page) -> dict[Box, Word]:
    """The shapes that are as large as a letter and stand clear of the words on their line."""
    labels: dict[Box, Word] = {}
    for box in sorted((dot for dot in page.dots if dot.width > 6), key=lambda dot: -dot.width):
        if (label := _label(box, page)) and not any(other.holds(*box.centre) for other in labels):
            is_clear = not any(box.holds(*word.centre) and word.text not in _TICKS for word in page.words)
            if is_clear and 0.55 < box.width / label.style.size < 2.2:
                labels[box] = label
    return labels


def _is_blank(box: Box, picture: Picture) -> bool:
    paper = int(picture.within(box.inset(-0.4 * box.width))[0, 0])
    return all(abs(int(pixel) - paper) < INK for pixel in picture.within(box.inset(0.27 * box.width)).flat)
