"""A page's rules, shaded boxes and pictures."""

import ctypes
import math
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.model import Box, Page, Rule

WHITE = 0xFFFFFF
_THIN = 3.2  # a filled box no thicker than this is a rule
_MOST_SEGMENTS = 4_000  # a longer path is a drawing
_MOST_RULES = 1_500  # more are a chart's or a map's
_DEEPEST_FORM = 12


class Painted(NamedTuple):
    address: int
    kind: str  # "text", "picture" or "shape"
    box: Box


def read_graphics(source: pdfium.PdfPage, page: Page, matrix: pdfium.PdfMatrix) -> list[Painted]:
    """Returns the page's text and whatever could cover it, in the order of painting."""
    handle = ctypes.cast(source.raw, ctypes.c_void_p)
    objects = (native.page_object(handle, index) for index in range(raw.FPDFPage_CountObjects(source)))
    reader = _GraphicsReader(page)
    reader.read(objects, matrix, 0)
    page.across, page.down = _joined(page.across), _joined(page.down)
    if len(page.across) + len(page.down) > _MOST_RULES:
        page.across, page.down = [], []
    return reader.painted


class _GraphicsReader:
    def __init__(self, page: Page) -> None:
        self.painted: list[Painted] = []
        self._page = page
        self._numbers, self._number_at = native.outputs(ctypes.c_float, 4)
        self._colour, self._colour_at = native.outputs(ctypes.c_uint, 4)

    def read(self, objects: Iterable[native.Handle], matrix: pdfium.PdfMatrix, depth: int) -> None:
        for handle in objects:
            if not native.object_bounds(handle, *self._number_at):
                continue
            kind, box, address = native.object_type(handle), native.box_of(matrix, *self._numbers[:]), handle.value or 0
            if not -1e6 < sum(box) < 1e6:
                continue
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.painted.append(Painted(address, "text", box))
                continue
            checked = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
            raw.FPDFPageObj_GetMatrix(checked, found := raw.FS_MATRIX())
            own = pdfium.PdfMatrix.from_raw(found).multiply(matrix)
            if kind == raw.FPDF_PAGEOBJ_SHADING or (kind == raw.FPDF_PAGEOBJ_PATH and self._path(checked, box, own)):
                self.painted.append(Painted(address, "shape", box))
            # Some TeX drivers draw rules as stretched one-pixel images.
            elif kind == raw.FPDF_PAGEOBJ_IMAGE and not self._add_if_thin(box):
                self._page.pictures.append(box)
                self.painted.append(Painted(address, "picture", box))
            elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                indexes = map(ctypes.c_ulong, range(raw.FPDFFormObj_CountObjects(checked)))
                self.read([native.form_object(handle, index) for index in indexes], own, depth + 1)

    def _path(self, path: Any, box: Box, matrix: pdfium.PdfMatrix) -> bool:
        """Note the path's rules and fill. Returns whether it is broad enough to hide a letter."""
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        if not (filled.value or stroked.value):
            return False
        width, height = box.x1 - box.x0, box.bottom - box.top
        if 2 < width < 30 and abs(width - height) < 0.2 * width:
            self._page.dots.append(box)
        if self._add_if_thin(box):
            return False
        count = raw.FPDFPath_CountSegments(path)
        if filled.value and native.object_fill(path, *self._colour_at):
            red, green, blue, alpha = self._colour[:]
            if alpha and (colour := red << 16 | green << 8 | blue) != WHITE:
                self._page.fills.append((box, colour))
        if count > _MOST_SEGMENTS:
            self._page.curves += count // 20
            return True
        parts = self._straight_parts(path, count, matrix)
        for points in parts:
            edges = [Box.around(ends) for ends in pairwise(points)]
            square = [edge for edge in edges if min(edge.width, edge.bottom - edge.top) < 1]
            if stroked.value:
                for edge in square:
                    self._add_if_thin(edge)
            elif len(points) >= 4 and count > 5:
                self._add_if_thin(Box.around(points))
            if len(parts) < 3 and count < 20 and len(edges) - len(square) > 1:
                self._page.arrows.append(box)
        runs_along = parts and abs(parts[-1][-1][0] - parts[0][0][0]) > 0.7 * width
        if runs_along and not filled.value and height < min(width / 2, 20):
            self._page.strokes.append(Rule(box.centre[1], box.x0, box.x1))
        raw.FPDFPageObj_GetStrokeWidth(path, pen := ctypes.c_float())
        return bool(filled.value) or pen.value * math.hypot(matrix.a, matrix.b) > _THIN

    def _straight_parts(self, path: Any, count: int, matrix: pdfium.PdfMatrix) -> list[list[tuple[float, float]]]:
        parts: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = native.path_segment(path, index)
            native.segment_point(segment, *self._number_at[:2])
            if native.segment_type(segment) != raw.FPDF_SEGMENT_LINETO or not parts:
                parts.append([])
            parts[-1].append(matrix.on_point(*self._numbers[:2]))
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


def _joined(rules: list[Rule]) -> list[Rule]:
    """Word processors draw a rule cell by cell."""
    places = sorted({rule.at for rule in rules})
    snapped: Iterable[float] = accumulate(places, lambda level, at: level if at - level < 1 else at)
    levels = dict(zip(places, snapped, strict=True))
    joined: list[Rule] = []
    for piece in sorted(rule._replace(at=levels[rule.at]) for rule in rules):
        if joined and piece.at == joined[-1].at and piece.start <= joined[-1].end + _THIN:
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, piece.end))
        else:
            joined.append(piece)
    return joined
