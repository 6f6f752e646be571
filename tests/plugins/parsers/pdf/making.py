"""Makes small PDF files, and reads them as the application does."""

import io
from pathlib import Path

import pypdfium2 as pdfium
import reportlab
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFString
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate

from plugins.parsers.pdf import PdfParser
from ragcore import SourceFile
from ragcore.ingest.reading import read_document

FONTS = Path(reportlab.__file__).parent / "fonts"
pdfmetrics.registerFont(TTFont("Vera", FONTS / "Vera.ttf"))  # it has ligatures

PROSE = (
    "Students who need an extension must write to the office before the deadline, giving their reasons in full. "
    "The committee considers every application on its own and sends its decision within five working days."
)


def drawn(*pages, **options):
    """Each page is a function that draws on the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def write(canvas, lines, x=72, y=700, font="Helvetica", size=11):
    canvas.setFont(font, size)
    for index, line in enumerate(lines):
        canvas.drawString(x, y - 1.25 * size * index, line)


def page_of(*lines, **options):
    return lambda canvas: write(canvas, lines, **options)


def scan_of(*lines, turn=0, strip=False):
    """`strip` keeps only the part of the page that holds the lines, since Tesseract's time goes with the area."""
    with pdfium.PdfDocument(drawn(page_of(*lines, size=14))) as document:
        crop = (0, 560, 0, 80) if strip else (0, 0, 0, 0)
        image = document[0].render(scale=2, crop=crop, grayscale=True).to_pil().rotate(turn)

    def draw(canvas):
        canvas.setPageSize((image.width / 2, image.height / 2))
        canvas.drawImage(ImageReader(image), 0, 0, image.width / 2, image.height / 2)

    return draw


def annotate(kind, area, **entries):
    """An annotation with no stored appearance. Tuples stand for arrays."""

    def value(entry):
        if isinstance(entry, tuple):
            return PDFArray([value(part) for part in entry])
        return PDFString(entry) if isinstance(entry, str) else entry

    fields = {name: value(entry) for name, entry in {"Rect": area, **entries}.items()}
    return lambda canvas: canvas._addAnnotation(PDFDictionary({"Type": "/Annot", "Subtype": f"/{kind}", **fields}))


def paragraph(text, style="BodyText", **options):
    return Paragraph(text, getSampleStyleSheet()[style], **options)


def flowed(*parts, **options):
    file = io.BytesIO()
    SimpleDocTemplate(file, invariant=True, **options).build(list(parts))
    return file.getvalue()


def read_file(path, name=None, **fields):
    return read_document(SourceFile(path, name or path.name, **fields), [PdfParser()])


def outline(document):
    return [(block.kind.value, block.text) for block in document.blocks]


def rows(document):
    return [(block.columns, block.text) for block in document.blocks if block.kind == "table-row"]
