"""A page's words, with their places and styles."""

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, repeat

import pypdfium2 as pdfium

from plugins.parsers.pdf.characters import RIGHT_TO_LEFT, UNKNOWN, logical_order
from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.extraction.fonts import Styles
from plugins.parsers.pdf.model import Page, Style, Word

_LINE_END_HYPHEN = "\x02"  # PDFium puts no line break after it
_LAM_ALEF = ("لا", "لأ", "لإ", "لآ")
_LETTERS_AND_DIGITS = re.compile(r"\d\W?[A-Za-z]|[A-Za-z]\W?\d")  # PDFium swaps them on a right-to-left line
_TOKEN = re.compile("[^ \t\r\n\xa0\u2000-\u200a\u2028\u2029\u202f\u3000\x02]+\x02?|\x02")


def read_words(source: pdfium.PdfPage, number: int) -> tuple[Page, native.Matrix]:
    """The page with its words as the file codes them, and the matrix that set them upright."""
    text_page = source.get_textpage()
    try:
        reader = _WordReader(text_page)
        turn = reader.main_direction()
        bounds = source.get_bbox()
        matrix = native.upright(bounds, turn)
        _, _, width, height = matrix.box(*bounds)
        words = list(reader.words(matrix, turn))
        if 2 * sum(word.placed for word in words) > sum(word.spaced for word in words):  # TeX types no spaces at all
            for word in words:
                word.placed = False
        return Page(number, width, height, words, turn=turn), matrix
    finally:
        text_page.close()


class _WordReader:
    """Asks PDFium about the two ends of each word, and about every character only where those disagree."""

    def __init__(self, text_page: pdfium.PdfTextPage) -> None:
        self._handle = handle = ctypes.cast(text_page.raw, ctypes.c_void_p)
        codes = list(map(native.char_code, repeat(handle), range(text_page.count_chars())))
        if codes and max(codes) > 0x10FFFF:
            codes = [code if code <= 0x10FFFF else 0xFFFD for code in codes]
        self._text = "".join(map(chr, codes))
        self._styles = Styles(handle)
        self._origin, self._origin_at = native.outputs(ctypes.c_double, 2)
        self._box, (self._box_at, *_) = native.outputs(ctypes.c_float, 4)
        self._runs = list(self._runs_of_one_style())

    def main_direction(self) -> int:
        turns = Counter(style.turn for _, _, style in self._runs if style.turn % 90 == 0)
        return turns.most_common(1)[0][0] if turns else 0

    def _runs_of_one_style(self) -> Iterator[tuple[int, int, Style]]:
        handle, known, look_up = self._handle, self._styles.by_object, self._styles.look_up
        char_object = native.char_object
        for token in _TOKEN.finditer(self._text):
            start, end = token.span()
            address = char_object(handle, start)
            style = known.get(address) or look_up(address, start)
            if end - start > 1 and char_object(handle, end - 1) != address and not RIGHT_TO_LEFT.search(token[0]):
                for index in range(start + 1, end):
                    address = char_object(handle, index)
                    if (other := known.get(address) or look_up(address, index)) is not style and other != style:
                        yield start, index, style
                        start, style = index, other
            yield start, end, style

    def words(self, matrix: native.Matrix, turn: int) -> Iterator[Word]:
        handle, page_text, origin, box, box_at = self._handle, self._text, self._origin, self._box, self._box_at
        x_at, y_at = self._origin_at
        char_origin, char_box, char_unmapped = native.char_origin, native.char_box, native.char_unmapped
        a, b, c, d, e, f = matrix
        has_right_to_left = RIGHT_TO_LEFT.search(page_text)
        for start, end, style in self._runs:
            text, size = page_text[start:end], style.size
            char_origin(handle, start, x_at, y_at)
            char_box(handle, end - 1, box_at)
            x, y = origin[:]
            left, top, right, bottom = box[:]
            x0, base = a * x + c * y + e, b * x + d * y + f
            x1 = a * right + c * top + e if a + c > 0 else a * left + c * bottom + e
            drift = (b * (left + right) + d * (top + bottom)) / 2 + f - base
            if text[-1] == _LINE_END_HYPHEN and native.char_is_hyphen(handle, end - 1):
                text = text[:-1] + "-"
            spaced = page_text[start - 1] in " \xa0\t"
            placed = spaced and native.char_is_generated(handle, start - 1) == 1
            word = Word(text, x0, x1, base, style, start, spaced, char_unmapped(handle, start) == 1, placed)
            if style.turn != turn:
                word.x0, word.x1 = min(x0, x1), max(x0, x1)
                yield word
            elif has_right_to_left and RIGHT_TO_LEFT.search(text):
                yield self._by_glyph_places(word, matrix)
            elif has_right_to_left and _LETTERS_AND_DIGITS.search(text):
                yield from (self._by_glyph_places(part, matrix) for part in self._split_at_jumps(word, matrix))
            elif end - start > 1 and not (0 < x1 - x0 < (0.75 * len(text) + 0.6) * size and -size < drift < size / 3):
                yield from self._split_at_jumps(word, matrix)
            else:
                yield word

    def _place(self, index: int, matrix: native.Matrix) -> tuple[float, float, float]:
        native.char_origin(self._handle, index, *self._origin_at)
        native.char_box(self._handle, index, self._box_at)
        x0, base = matrix.point(*self._origin)
        return x0, matrix.box(*self._box).x1, base

    def _split_at_jumps(self, word: Word, matrix: native.Matrix) -> Iterator[Word]:
        size = word.style.size
        x0, x1, base = self._place(word.order, matrix)
        part = Word(word.text[0], x0, x1, base, word.style, word.order, word.spaced, word.unmapped)
        for index, character in enumerate(word.text[1:], word.order + 1):
            x0, x1, base = self._place(index, matrix)
            if abs(base - part.base) > size / 2 or not part.x0 - size < x0 < part.x1 + 0.8 * size:
                yield part
                part = Word(character, x0, x1, base, word.style, index, False, word.unmapped)
            else:
                part.text += character
                part.x1 = max(part.x1, x1)
        yield part

    def _by_glyph_places(self, word: Word, matrix: native.Matrix) -> Word:
        # Files store these scripts in either order, so only the glyphs' places can be trusted.
        placed = [
            (self._place(index, matrix), UNKNOWN if native.char_unmapped(self._handle, index) == 1 else letter)
            for index, letter in enumerate(word.text, word.order)
        ]
        placed.sort(key=lambda item: item[0][0] + item[0][1])
        glyphs = ["".join(letter for _, letter in same) for _, same in groupby(placed, key=lambda item: item[0])]
        if RIGHT_TO_LEFT.search(word.text):
            # PDFium turns round the letters of a ligature too, unless it took the ligature apart itself.
            word.text = logical_order([glyph if glyph in _LAM_ALEF else glyph[::-1] for glyph in glyphs])
        else:
            word.text = "".join(glyphs)
        word.x0, word.x1 = min(place[0] for place, _ in placed), max(place[1] for place, _ in placed)
        word.spaced = False
        return word
