"""PDFium's functions that are called for every character or object, without checking arguments or releasing the GIL."""

import ctypes
from typing import Any

import pypdfium2.raw as raw
from pypdfium2 import PdfMatrix

from plugins.parsers.pdf.model import Box


class Handle(ctypes.c_void_p):
    """As a subclass, it comes back from a call as a pointer that can be passed on, and not as an int."""


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    call = ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)
    call.argtypes = None  # type: ignore[assignment]
    return call


char_code = _unchecked(raw.FPDFText_GetUnicode, ctypes.c_uint)
char_origin = _unchecked(raw.FPDFText_GetCharOrigin)
char_box = _unchecked(raw.FPDFText_GetLooseCharBox)
char_matrix = _unchecked(raw.FPDFText_GetMatrix)
char_object = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
char_unmapped = _unchecked(raw.FPDFText_HasUnicodeMapError)
char_is_generated = _unchecked(raw.FPDFText_IsGenerated)
char_is_hyphen = _unchecked(raw.FPDFText_IsHyphen)
text_font = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
text_size = _unchecked(raw.FPDFTextObj_GetFontSize)
text_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
page_object = _unchecked(raw.FPDFPage_GetObject, Handle)
form_object = _unchecked(raw.FPDFFormObj_GetObject, Handle)
object_type = _unchecked(raw.FPDFPageObj_GetType)
object_bounds = _unchecked(raw.FPDFPageObj_GetBounds)
object_fill = _unchecked(raw.FPDFPageObj_GetFillColor)
path_segment = _unchecked(raw.FPDFPath_GetPathSegment, Handle)
segment_point = _unchecked(raw.FPDFPathSegment_GetPoint)
segment_type = _unchecked(raw.FPDFPathSegment_GetType)


def outputs(kind: Any, count: int) -> tuple[Any, tuple[Any, ...]]:
    """An array for a function's results, and a pointer to each of its elements."""
    values = (kind * count)()
    return values, tuple(ctypes.byref(values, index * ctypes.sizeof(kind)) for index in range(count))


def box_of(matrix: PdfMatrix, left: float, bottom: float, right: float, top: float) -> Box:
    (x0, y0), (x1, y1) = matrix.on_point(left, bottom), matrix.on_point(right, top)
    return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def upright(bounds: tuple[float, float, float, float], turn: int) -> PdfMatrix:
    """From a page's own coordinates to ours, for text that runs at `turn` degrees."""
    left, bottom, right, top = bounds
    return {
        0: PdfMatrix(1, 0, 0, -1, -left, top),
        90: PdfMatrix(0, 1, 1, 0, -bottom, -left),
        180: PdfMatrix(-1, 0, 0, 1, right, -bottom),
        270: PdfMatrix(0, -1, -1, 0, top, right),
    }[turn]
