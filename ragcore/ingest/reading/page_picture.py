"""Draws a page of a PDF as a viewer would. PDFium is not thread-safe, so only the child process imports this."""

import io

import pypdfium2 as pdfium

from ragcore.errors import ParseError
from ragcore.values.documents import SourceFile

LONGER_SIDE = 1800  # pixels


def draw_page(source: SourceFile, number: int) -> bytes:
    """As WebP."""
    try:
        with pdfium.PdfDocument(source.path) as document:
            document.init_forms()
            page = document[number - 1]
            picture = page.render(scale=LONGER_SIDE / max(page.get_size())).to_pil()
            picture.save(file := io.BytesIO(), "WEBP", quality=85, method=1)
    except (pdfium.PdfiumError, ValueError) as error:
        raise ParseError(f"Page {number} of the PDF cannot be drawn.") from error
    return file.getvalue()
