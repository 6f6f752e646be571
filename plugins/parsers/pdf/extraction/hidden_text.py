"""Text that is in the file but that nobody sees on the page, such as answers in white or under a box.

Colours and the order of painting only raise a suspicion. A character is unseen if the page looks the same without it.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pypdfium2 as pdfium

from plugins.parsers.pdf.extraction.graphics import WHITE, Painted
from plugins.parsers.pdf.extraction.pictures import INK, Picture, render
from plugins.parsers.pdf.extraction.words import WordReader
from plugins.parsers.pdf.model import Page, Word

_SCALE = 2
_LEAST_CONTRAST = 10  # grey levels
_LEAST_INK = 0.07  # of a character's box: less is the tip of a letter that a box did not quite cover


def text_layer(source: pdfium.PdfPage, page: Page, painted: list[Painted]) -> set[int]:
    """The text that some scanners put under the picture. It is known by lying on the print, and on most of it."""
    if not (buried := set(_painted_over(painted, "text", ("picture",)))):
        return buried
    scan = render(source, page.turn, 1, [one.address for one in painted if one.kind == "text"])
    ink = Picture((abs(scan.pixels - np.median(scan.pixels)) > INK).astype(np.int16), scan.scale)
    layer, total = [one for one in painted if one.address in buried and ink.within(one.box).any()], ink.pixels.sum()
    for one in layer:
        ink.within(one.box.inset(-3))[:] = 0
    return {one.address for one in layer} if len(layer) > 0.9 * len(buried) and ink.pixels.sum() < total / 4 else set()


def drop_unseen(source: pdfium.PdfPage, page: Page, reader: WordReader, painted: list[Painted]) -> None:
    """Remove the characters that are off the page or leave no mark on it."""
    unseen = _unseen_characters(source, page, reader, painted)
    words = reader.words(without=unseen) if unseen else page.words
    page.words = [word for word in words if _is_on_the_page(word, page)]
    if unseen or len(page.words) < len(words):
        page.withheld.add("invisible text")


def _is_on_the_page(word: Word, page: Page) -> bool:
    if word.style.invisible:  # on a picture, it is a scan's text layer
        return any(box.holds(*word.centre) for box in page.pictures)
    return word.x1 > 0 and word.x0 < page.width and 0 < word.base < page.height + word.style.size / 2


def _unseen_characters(source: pdfium.PdfPage, page: Page, reader: WordReader, painted: list[Painted]) -> set[int]:
    colours = {colour for _, colour in page.fills} | {WHITE}
    faint = [word for word in page.words if word.style.colour in colours and _is_like_its_background(word, page)]
    suspects = set(_painted_over(painted, "text", ("shape", "picture")))
    if places := _places(faint):
        suspects |= {address for index, address, _ in reader.characters() if index in places}
    # What shows of a scan's text layer is the scan: where it shows, the page differs from a blank one.
    is_scan = any(word.style.invisible for word in page.words) and any(_painted_over(painted, "picture", ("shape",)))
    scans = {one.address for one in painted if is_scan and one.kind == "picture"}
    if not suspects and not scans:
        return set()
    # Text that was typed over other text must not be taken for a sign of it.
    lower = set(_painted_over([one for one in painted if one.address in suspects], "text", ("text",)))
    layers = [layer for layer in (lower, suspects - lower, scans) if layer]
    steps = [render(source, page.turn, _SCALE, set().union(*layers[:count])) for count in range(len(layers) + 1)]
    marks = [Picture(abs(a.pixels - b.pixels), a.scale) for a, b in pairwise(steps)]
    mark_of = {address: mark for layer, mark in zip(layers, marks, strict=True) for address in layer}
    recognised = [word for word in page.words if scans and word.style.invisible]
    unseen = _places([word for word in recognised if marks[-1].contrast(word.box.inset(1)) < _LEAST_CONTRAST])
    for index, address, style in reader.characters():
        if address in mark_of and not style.invisible and (box := reader.ink_box(index)).width:
            pixels = mark_of[address].within(box)
            if np.count_nonzero(pixels > _LEAST_CONTRAST) < _LEAST_INK * pixels.size:
                unseen.add(index)
    return unseen


def _places(words: list[Word]) -> set[int]:
    return {index for word in words for index in range(word.order, word.order + len(word.text))}


def _painted_over(painted: list[Painted], kind: str, by: tuple[str, ...]) -> Iterator[int]:
    """The objects of one kind whose middle a later object overlaps."""
    x0, top, x1, bottom = np.array([one.box for one in painted]).reshape(-1, 4).T
    rim = 0.3 * np.minimum(x1 - x0, bottom - top) * (kind == "text")
    waiting = np.array([one.kind == kind for one in painted], bool)
    for place, (_, other, box) in enumerate(painted):
        if other in by:
            met = (x0 + rim < box.x1) & (box.x0 < x1 - rim) & (top + rim < box.bottom) & (box.top < bottom - rim)
            for index in np.flatnonzero((met & waiting)[:place]):
                waiting[index] = False
                yield painted[index].address


def _is_like_its_background(word: Word, page: Page) -> bool:
    behind = {colour for box, colour in page.fills[-200:] if box.holds(*word.centre)}
    return word.style.colour in (behind or {WHITE})
