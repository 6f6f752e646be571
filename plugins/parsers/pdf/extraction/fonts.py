"""The style in which a character is drawn."""

import ctypes
import math
import re
from collections.abc import Collection
from typing import Any

import pypdfium2.raw as raw

from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.model import Style

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|-bd|^cm(ss)?bx|^cmb\d|^(sf|ec)(bx|sx|bi)|^lin\w+[ot]b", re.I)
_ITALIC = re.compile(r"ital|obli|-(bold)?it$|^cm(bx)?(ti|sl)|^(sf|ec)(ti|bi|sl)", re.I)
_MONO = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code(?!c)|^(cm|sf|ec|tx)(sl|i)?tt|monl", re.I)
_MATH = re.compile(r"math|^cm(mi|sy|ex|bsy)|^ms[ab]m|^r?(tx|px)(mi|sy|ex)|^mt-?(mi|sy|ex)|^eu[fsr]m", re.I)
_SYMBOLS = re.compile(r"^symbol|(wing|web)dings[ -]?[23]?|zapfdingbats")
_ITALIC_FLAG, _FORCE_BOLD_FLAG = 1 << 6, 1 << 18


class Styles:
    """The styles of one page's text objects, each looked up once."""

    def __init__(self, text_page: ctypes.c_void_p, invisible: Collection[int]) -> None:
        self.by_object: dict[int | None, Style] = {None: Style(10)}
        self._text_page, self._invisible = text_page, invisible  # objects that count as not painted
        self._known: dict[tuple[Any, ...], Style] = {}
        self._numbers, self._number_at = native.outputs(ctypes.c_float, 7)  # a matrix, then the font size
        self._colour, self._colour_at = native.outputs(ctypes.c_uint, 4)

    def look_up(self, address: int, index: int) -> Style:
        handle = ctypes.c_void_p(address)
        native.char_matrix(self._text_page, index, self._number_at[0])
        native.text_size(handle, self._number_at[6])
        if not native.object_fill(handle, *self._colour_at):
            self._colour[:] = 0, 0, 0, 255
        mode = raw.FPDF_TEXTRENDERMODE_INVISIBLE if address in self._invisible else native.text_mode(handle)
        key = (native.text_font(handle), mode, self._numbers[6], *self._numbers[:4], *self._colour[:])
        if (style := self._known.get(key)) is None:
            style = self._known[key] = _style(*key)
        self.by_object[address] = style
        return style


def _style(address: int, mode: int, size: float, *numbers: Any) -> Style:
    a, b, c, d, red, green, blue, alpha = numbers
    font = ctypes.cast(address, raw.FPDF_FONT)
    buffer = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    name = buffer.value.decode("latin-1").rpartition("+")[2]
    flags = max(raw.FPDFFont_GetFlags(font), 0)
    height = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
    angle = math.degrees(math.atan2(b * size, a * size))
    turn = 90 * round(angle / 90) if math.isfinite(angle) else 0
    return Style(
        size=round(height, 1) if 0.05 < height < 1e4 else 0.1,
        # Word thickens a font that has no bold face by drawing its outline too.
        bold=bool(_BOLD.search(name) or flags & _FORCE_BOLD_FLAG or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE),
        italic=bool(_ITALIC.search(name) or flags & _ITALIC_FLAG),
        mono=bool(_MONO.search(name)) and "unicode" not in name.lower(),
        math=bool(_MATH.search(name)),
        symbols=found[0] if (found := _SYMBOLS.search(name.lower())) else "",
        colour=red << 16 | green << 8 | blue,
        invisible=mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or alpha == 0,
        turn=(round(angle) if abs(angle - turn) > 10 else turn) % 360,
    )
