"""PDF files: characters and rules come from PDFium, and the structure is worked out from where they stand."""

import re

from ragcore import Document, Match, Parser, SourceFile

# Mail programs and web servers leave a few bytes before the signature. A text that only mentions it has no objects.
_SIGNATURE = re.compile(rb"\A\W{0,16}%PDF-\d|\A.{0,1024}%PDF-\d\.\d\s+(?:%[^\r\n]*\s+)*\d+ \d+ obj", re.DOTALL)


class PdfParser(Parser):
    """Reads PDF files, and scanned pages through Tesseract."""

    name = "pdf"
    version = 4
    suffixes = (".pdf",)

    def match(self, source: SourceFile) -> Match:
        return Match.BY_CONTENT if _SIGNATURE.match(source.head()) else super().match(source)

    def parse(self, source: SourceFile) -> Document:
        from plugins.parsers.pdf.reader import read_pdf  # loads PDFium, which most processes never need

        return read_pdf(source)
