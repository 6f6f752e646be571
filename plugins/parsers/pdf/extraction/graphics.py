"""A page's rules, shaded boxes and pictures."""

import ctypes
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.model import Box, Page, Rule

WHITE = 0xFFFFFF
_THIN = 3.2  # a filled box no thicker than this is a rule
_MOST_SEGMENTS = 4_000  # a longer path is a drawing
_MOST_RULES = 1_500  # more are a chart's or a map's
_DEEPEST_FORM = 12


def read_graphics(source: pdfium.PdfPage, page: Page, matrix: native.Matrix) -> None:
    handle = ctypes.cast(source.raw, ctypes.c_void_p)
    objects = (native.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(source)))
    _GraphicsReader(page).read(objects, matrix, 0)
    page.across, page.down = _joined(page.across), _joined(page.down)
    if len(page.across) + len(page.down) > _MOST_RULES:
        page.across, page.down = [], []


class _GraphicsReader:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._numbers, self._number_at = native.outputs(ctypes.c_float, 4)
        self._colour, self._colour_at = native.outputs(ctypes.c_uint, 4)

    def read(self, objects: Iterator[native.Handle], matrix: native.Matrix, depth: int) -> None:
        for handle in objects:
            kind = native.object_type(handle)
            if kind == raw.FPDF_PAGEOBJ_TEXT or not native.object_bounds(handle, *self._number_at):
                continue
            box = matrix.box(*self._numbers[:])
            if not -1e6 < sum(box) < 1e6:
                continue
            checked = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._read_path(checked, box, matrix)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                # Some TeX drivers draw rules as stretched one-pixel images.
                if not self._add_if_thin(box):
                    self._page.pictures.append(box)
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                indexes = map(ctypes.c_ulong, range(raw.FPDFFormObj_CountObjects(checked)))
                inner = iter([native.form_object(handle, index) for index in indexes])
                self.read(inner, _own_matrix(checked).then(matrix), depth + 1)

    def _read_path(self, path: Any, box: Box, matrix: native.Matrix) -> None:
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        if not (filled.value or stroked.value):
            return
        width, height = box.x1 - box.x0, box.bottom - box.top
        if 2 < width < 12 and abs(width - height) < 0.2 * width:
            self._page.dots.append(box)
        if self._add_if_thin(box):
            return
        count = raw.FPDFPath_CountSegments(path)
        if filled.value and native.object_fill(path, *self._colour_at):
            red, green, blue, alpha = self._colour[:]
            if alpha and (colour := red << 16 | green << 8 | blue) != WHITE:
                self._page.fills.append((box, colour))
        if count > _MOST_SEGMENTS:
            self._page.curves += count // 20
        elif stroked.value or count > 5:
            for points in self._straight_parts(path, count, _own_matrix(path).then(matrix)):
                if stroked.value:
                    for (x0, y0), (x1, y1) in pairwise(points):
                        if min(abs(x1 - x0), abs(y1 - y0)) < 1:
                            self._add_if_thin(Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))
                elif len(points) >= 4:
                    xs, ys = zip(*points, strict=True)
                    self._add_if_thin(Box(min(xs), min(ys), max(xs), max(ys)))

    def _straight_parts(self, path: Any, count: int, matrix: native.Matrix) -> list[list[tuple[float, float]]]:
        parts: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = native.path_segment(path, index)
            native.segment_point(segment, *self._number_at[:2])
            kind = native.segment_type(segment)
            if kind != raw.FPDF_SEGMENT_LINETO or not parts:
                parts.append([])
            parts[-1].append(matrix.point(*self._numbers[:2]))
        self._page.curves += sum(len(points) == 1 for points in parts) // 12
        return parts

    def _add_if_thin(self, box: Box) -> bool:
        x0, top, x1, bottom = box
        width, height = x1 - x0, bottom - top
        if min(width, height) > _THIN:
            return False
        if width > max(2 * height, 2):
            self._page.across.append(Rule((top + bottom) / 2, x0, x1))
        elif height > max(2 * width, 2):
            self._page.down.append(Rule((x0 + x1) / 2, top, bottom))
        return True


def _own_matrix(page_object: Any) -> native.Matrix:
    found = raw.FS_MATRIX(1, 0, 0, 1, 0, 0)
    raw.FPDFPageObj_GetMatrix(page_object, found)
    return native.Matrix(found.a, found.b, found.c, found.d, found.e, found.f)


def _joined(rules: list[Rule]) -> list[Rule]:
    """Word processors draw a rule cell by cell."""
    levelled: list[Rule] = []
    for rule in sorted(rules):
        near = levelled and rule.at - levelled[-1].at < 1
        levelled.append(Rule(levelled[-1].at, rule.start, rule.end) if near else rule)
    joined: list[Rule] = []
    for piece in sorted(levelled):
        if joined and piece.at == joined[-1].at and piece.start <= joined[-1].end + _THIN:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, piece.end))
        else:
            joined.append(piece)
    return joined
