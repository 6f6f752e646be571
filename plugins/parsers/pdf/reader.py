"""Opens a PDF file and takes it through the steps from pages to blocks."""

import re
import threading
from dataclasses import replace
from statistics import median

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.parsers.pdf.characters import clean
from plugins.parsers.pdf.extraction.pages import PageReader, name_pages
from plugins.parsers.pdf.layout.reading_order import lay_out
from plugins.parsers.pdf.layout.running_headers import stated_once
from plugins.parsers.pdf.model import Line, Page, Table
from plugins.parsers.pdf.structure.blocks import blocks_of
from ragcore import Document, Locator, ParseError, SourceFile

_PDFIUM = threading.Lock()  # it is not thread-safe
_PAGES_AT_ONCE = 40  # enough to recognise running headers, and few enough that words need little memory
_DAMAGED = "The PDF is damaged or cut off. Download or export it again, and upload the new copy."
_NO_REAL_TITLE = re.compile(
    r"^microsoft \w+ - |\.(?:docx?|pptx?|xlsx?|pdf|tex|dvi|odt|rtf|txt|md|html?|indd|png|jpe?g|tiff?|ps)$|[\\_]|://"
    r"|^\W*(?:untitled.*|anonymous|unknown|unspecified|none|(?:no )?(?:slide )?title|about:blank|main|print"
    r"|(?:powerpoint |scanned |new )?(?:presentation|document|slide|book|sheet|scan|image) ?\d*|[\d\W]*)\W*$",
    re.I,
)


def read_pdf(source: SourceFile) -> Document:
    reader = PageReader(source)
    items: list[Line | Table] = []
    furniture: list[tuple[int, str]] = []
    pages: list[Page] = []
    with _PDFIUM, _open(source) as document:
        if (count := len(document)) > (limit := source.limits.pages):
            raise ParseError(f"The PDF has {count:,} pages, and the limit is {limit:,}. Split it into smaller files.")
        batches = max(count // _PAGES_AT_ONCE, 1)
        for batch in range(batches):
            numbers = range(batch * count // batches + 1, (batch + 1) * count // batches + 1)
            fresh = [reader.read(document, number) for number in numbers]
            _mark_slides(fresh)
            content, margins = lay_out(fresh)
            items += content
            furniture += margins
            pages += [replace(page, words=[], across=[], down=[], fills=[], dots=[]) for page in fresh]
        title, attachments = _title(document), ("attachments",) if document.count_attachments() else ()
    blocks = blocks_of(items, {page.number: page for page in pages if page.is_slide})
    if not blocks:
        cause = next(iter(reader.unread), "its pages are blank. Check that it is the right file, or export it again")
        raise ParseError(f"No text could be read from the PDF: {cause}.")
    kinds = sorted({what for page in pages for what in page.withheld})
    withheld = [f"{what} on {name_pages([page.number for page in pages if what in page.withheld])}" for what in kinds]
    unclear = tuple(Locator(page.number, page.number if page.is_slide else None) for page in pages if page.unclear)
    blocks = stated_once(furniture, blocks) + blocks
    return Document(tuple(blocks), title, reader.warnings(), (*withheld, *attachments), unclear)


def _open(source: SourceFile) -> pdfium.PdfDocument:
    if b"%PDF" not in source.head():
        remedy = "Export the document as PDF, or upload the original."
        raise ParseError(f"The file is named as a PDF but is not one. {remedy}")
    try:
        document = pdfium.PdfDocument(source.path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ParseError("The PDF is protected by a password. Upload a copy that opens without one.") from error
        raise ParseError(_DAMAGED) from error
    # PDFium opens some files that are cut off, and then shows their lost pages as blank.
    if not (raw.FPDF_DocumentHasValidCrossReferenceTable(document) or b"startxref" in source.path.read_bytes()[-2048:]):
        document.close()
        raise ParseError(_DAMAGED)
    document.init_forms()
    return document


def _mark_slides(pages: list[Page]) -> None:
    wide = [page for page in pages if page.width > page.height and page.words]
    sizes = [median(word.style.size for word in page.words) / page.height for page in wide]
    for page in wide if sizes and median(sizes) > 0.024 else ():
        page.is_slide = True


def _title(document: pdfium.PdfDocument) -> str:
    try:
        words = document.get_metadata_value("Title").split()
    except UnicodeDecodeError:
        return ""
    title = " ".join(filter(None, map(clean, words)))
    return "" if len(title) > 200 or _NO_REAL_TITLE.search(title) else title
