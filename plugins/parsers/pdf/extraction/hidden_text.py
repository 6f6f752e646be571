"""Text that is in the file but that nobody sees on the page, such as answers in white or under a black box."""

from typing import NamedTuple

import pypdfium2 as pdfium

from plugins.parsers.pdf.extraction.graphics import WHITE
from plugins.parsers.pdf.model import Page, Word

_MOST_PIXELS = 25_000_000
_LEAST_CONTRAST = 6  # grey levels


class Picture(NamedTuple):
    pixels: bytes  # grey, row by row
    width: int
    height: int
    stride: int
    scale: float  # pixels a point


def render(source: pdfium.PdfPage, rotation: int, scale: float) -> Picture:
    """The page turned clockwise by `rotation`, whatever turn the file asks for."""
    width, height = source.get_size()
    scale = min(scale, (_MOST_PIXELS / max(width * height, 1)) ** 0.5)
    bitmap = source.render(scale=scale, rotation=(rotation - source.get_rotation()) % 360, grayscale=True)
    try:
        return Picture(bytes(bitmap.buffer), bitmap.width, bitmap.height, bitmap.stride, scale)
    finally:
        bitmap.close()


def drop_unseen(source: pdfium.PdfPage, page: Page) -> bool:
    """Remove the words that are off the page or leave no mark on it. Says whether there were any."""
    count = len(page.words)
    page.words = [
        word
        for word in page.words
        if word.x1 > 0 and word.x0 < page.width and 0 < word.base < page.height + word.style.size / 2
    ]
    colours = {colour for _, colour in page.fills} | {WHITE}
    suspects = [
        word
        for word in page.words
        if (word.style.invisible or word.style.colour in colours) and word.style.turn == page.turn
        if _may_be_unseen(word, page)
    ]
    if suspects:
        picture = render(source, page.turn, 1.5)
        unseen = {word.order for word in suspects if _is_blank(picture, word)}
        page.words = [word for word in page.words if word.order not in unseen]
    return len(page.words) < count


def _may_be_unseen(word: Word, page: Page) -> bool:
    x, y = word.centre
    if any(colour == word.style.colour and box.holds(x, y) for box, colour in page.fills[-200:]):
        return True
    # Invisible text on a picture is a scan's text layer.
    if not (word.style.invisible or word.style.colour == WHITE) or any(box.holds(x, y) for box in page.pictures):
        return False
    return word.style.invisible or not any(box.holds(x, y) for box, _ in page.fills)


def _is_blank(picture: Picture, word: Word) -> bool:
    if not any(character.isalnum() for character in word.text):
        return word.style.invisible
    scale, size = picture.scale, word.style.size
    left, right = max(int(word.x0 * scale) + 2, 0), min(int(word.x1 * scale) - 1, picture.width)
    rows = range(max(int((word.base - 0.5 * size) * scale), 0), min(int(word.base * scale), picture.height))
    pixels = b"".join(picture.pixels[row * picture.stride + left : row * picture.stride + right] for row in rows)
    return not pixels or max(pixels) - min(pixels) < _LEAST_CONTRAST
