"""What a page looks like."""

import ctypes
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from plugins.parsers.pdf.model import Box

INK = 60  # grey levels between print and paper
_MOST_PIXELS = 25_000_000


class Picture(NamedTuple):
    pixels: NDArray[np.int16]  # grey, row by row
    scale: float  # pixels a point

    def within(self, box: Box) -> NDArray[np.int16]:
        left, top, right, bottom = (max(int(edge * self.scale), 0) for edge in box)
        return self.pixels[top : bottom + 1, left : right + 1]

    def contrast(self, box: Box) -> int:
        return int(np.ptp(pixels)) if (pixels := self.within(box)).size else 0


def render(source: pdfium.PdfPage, rotation: int, scale: float, without: Collection[int] = ()) -> Picture:
    """The page turned clockwise by `rotation`, whatever turn the file asks for, less the objects at these addresses."""
    width, height = source.get_size()
    scale = min(scale, (_MOST_PIXELS / max(width * height, 1)) ** 0.5)
    for address in without:
        raw.FPDFPageObj_SetIsActive(ctypes.cast(address, raw.FPDF_PAGEOBJECT), False)
    bitmap = source.render(scale=scale, rotation=(rotation - source.get_rotation()) % 360, grayscale=True)
    for address in without:
        raw.FPDFPageObj_SetIsActive(ctypes.cast(address, raw.FPDF_PAGEOBJECT), True)
    return Picture(bitmap.to_numpy().reshape(bitmap.height, -1).astype(np.int16), scale)
