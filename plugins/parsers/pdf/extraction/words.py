"""A page's words, with their places and styles."""

import cmath
import ctypes
import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby, repeat

import pypdfium2 as pdfium

from plugins.parsers.pdf.characters import RIGHT_TO_LEFT, UNKNOWN, logical_order
from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.extraction.fonts import Styles
from plugins.parsers.pdf.model import Box, Page, Style, Word

_LINE_END_HYPHEN = "\x02"  # PDFium puts no line break after it
_LAM_ALEF = ("لا", "لأ", "لإ", "لآ")
_REORDERED = re.compile(rf"{RIGHT_TO_LEFT.pattern}|[\d()\[\]]")  # by PDFium, on a right-to-left line
_TOKEN = re.compile("[^ \t\r\n\xa0\u2000-\u200a\u2028\u2029\u202f\u3000\x02]+\x02?|\x02")
_Run = tuple[int, int, Style]  # from one place in the file to another


class WordReader:
    """Asks PDFium about the two ends of each word, and about every character only where those disagree."""

    def __init__(self, source: pdfium.PdfPage, number: int, invisible: Collection[int] = ()) -> None:
        self._text_page = text_page = source.get_textpage()  # it is closed with the page
        self._handle = handle = ctypes.cast(text_page.raw, ctypes.c_void_p)
        codes = map(native.char_code, repeat(handle), range(text_page.count_chars()))
        self._text = "".join([chr(code) if code <= sys.maxunicode else UNKNOWN for code in codes])
        self._styles = Styles(handle, invisible)
        self._origin, self._origin_at = native.outputs(ctypes.c_double, 2)
        self._box, (self._box_at, *_) = native.outputs(ctypes.c_float, 4)
        self._runs = list(self._runs_of_one_style(self._text))
        turns = Counter({source.get_rotation(): 0})
        for start, end, style in self._runs:
            turns[style.turn] += end - start if style.turn % 90 == 0 else 0
        turns[source.get_rotation()] *= 5  # a table's turned headers may have more letters than its cells
        self._turn = turns.most_common(1)[0][0]
        self.matrix = native.upright(source.get_bbox(), self._turn)
        _, _, width, height = native.box_of(self.matrix, *source.get_bbox())
        self.page = Page(number, width, height, self.words(), turn=self._turn)  # its words as the file codes them

    def words(self, without: Collection[int] = ()) -> list[Word]:
        """`without` names characters by their places in the file."""
        runs = self._runs
        if without:
            runs = list(self._runs_of_one_style("".join(" " if i in without else c for i, c in enumerate(self._text))))
        words = list(self._upright_words([run for run in runs if run[2].turn == self._turn]))
        if 2 * sum(word.placed for word in words) > sum(word.spaced for word in words):  # TeX types no spaces at all
            for word in words:
                word.placed = False
        return words + self._turned_lines([run for run in runs if run[2].turn != self._turn])

    def characters(self) -> Iterator[tuple[int, int, Style]]:
        """Each one's place in the file, the address of its text object, and its style."""
        for start, end, style in self._runs:
            for index in range(start, end):
                yield index, native.char_object(self._handle, index), style

    def ink_box(self, index: int) -> Box:
        return native.box_of(self.matrix, *self._text_page.get_charbox(index))

    def _runs_of_one_style(self, text: str) -> Iterator[_Run]:
        handle, known, look_up = self._handle, self._styles.by_object, self._styles.look_up
        char_object = native.char_object
        for token in _TOKEN.finditer(text):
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

    def _turned_lines(self, runs: list[_Run]) -> list[Word]:
        """Each line that runs in another direction than the page's, as one word at its lower end."""
        lines: list[Word] = []
        reached = 0j  # where the last letter ended, as x + yi
        for start, end, style in runs:
            direction = cmath.rect(1, math.radians(self._turn - style.turn))
            (origin, first), (last_origin, last) = self._origin_and_centre(start), self._origin_and_centre(end - 1)
            gap, foot = (origin - reached) / direction / style.size, max(first, last, key=lambda point: point.imag)
            reached = last_origin + 2 * ((last - last_origin) / direction).real * direction
            x0, x1, base = foot.real - style.size / 4, foot.real + style.size / 4, foot.imag + 0.3 * style.size
            word = Word(self._text[start:end], x0, x1, base, style, start)
            if lines and lines[-1].style.turn == style.turn and abs(gap) < 0.8:
                text = lines[-1].text + " " * (gap.real > 0.15) + word.text
                word = replace(max(lines[-1], word, key=lambda one: one.base), text=text, order=lines.pop().order)
            lines.append(word)
        return lines

    def _origin_and_centre(self, index: int) -> tuple[complex, complex]:
        x0, _, base = self._place(index)
        return complex(x0, base), complex(*native.box_of(self.matrix, *self._box).centre)

    def _upright_words(self, runs: list[_Run]) -> Iterator[Word]:
        handle, page_text, origin, box, box_at = self._handle, self._text, self._origin, self._box, self._box_at
        x_at, y_at = self._origin_at
        char_origin, char_box, char_unmapped = native.char_origin, native.char_box, native.char_unmapped
        a, b, c, d, e, f = self.matrix.get()
        has_right_to_left = RIGHT_TO_LEFT.search(page_text)
        for start, end, style in runs:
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
            if has_right_to_left and _REORDERED.search(text):
                yield from self._by_glyph_places(word)
            elif end - start > 1 and not (0 < x1 - x0 < (0.75 * len(text) + 0.6) * size and -size < drift < size / 3):
                yield from self._split_at_jumps(word)
            else:
                yield word

    def _place(self, index: int) -> tuple[float, float, float]:
        native.char_origin(self._handle, index, *self._origin_at)
        native.char_box(self._handle, index, self._box_at)
        x0, base = self.matrix.on_point(*self._origin)
        return x0, native.box_of(self.matrix, *self._box).x1, base

    def _split_at_jumps(self, word: Word) -> list[Word]:
        parts, size = [replace(word, text=word.text[0], x1=self._place(word.order)[1], placed=False)], word.style.size
        for index, character in enumerate(word.text[1:], word.order + 1):
            (x0, x1, base), part = self._place(index), parts[-1]
            if abs(base - part.base) > size / 2 or not part.x0 - size < x0 < part.x1 + 0.8 * size:
                parts.append(Word(character, x0, x1, base, word.style, index, False, word.unmapped))
            else:
                part.text, part.x1 = part.text + character, max(part.x1, x1)
        return parts

    def _by_glyph_places(self, word: Word) -> Iterator[Word]:
        # Files store these scripts in either order, so only the glyphs' places can be trusted.
        letters = dict(enumerate(word.text, word.order))
        letters |= {index: UNKNOWN for index in letters if native.char_unmapped(self._handle, index) == 1}
        places = sorted(letters, key=lambda index: sum(self._place(index)[:2]))
        parts: list[tuple[Word, list[str]]] = []
        for (x0, x1, base), same in groupby(places, key=self._place):
            if not parts or x0 - parts[-1][0].x1 > 0.2 * word.style.size:
                parts.append((replace(word, x0=x0, x1=x1, base=base, spaced=False), []))
            part, glyphs = parts[-1]
            part.x0, part.x1 = min(part.x0, x0), max(part.x1, x1)
            glyphs.append("".join(letters[index] for index in same))
        for part, glyphs in parts:
            part.text = "".join(glyphs)
            if RIGHT_TO_LEFT.search(part.text):
                # PDFium turns round the letters of a ligature too, unless it took the ligature apart itself.
                part.text = logical_order([glyph if glyph in _LAM_ALEF else glyph[::-1] for glyph in glyphs])
            yield part
