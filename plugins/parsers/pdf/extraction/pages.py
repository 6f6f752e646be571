"""Gets each page's words, from its text or else from its picture, and notes what staff should know."""

from collections import defaultdict

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from plugins.parsers.pdf.characters import UNKNOWN, clean, guess_unmapped
from plugins.parsers.pdf.extraction.graphics import read_graphics
from plugins.parsers.pdf.extraction.hidden_text import drop_unseen
from plugins.parsers.pdf.extraction.ocr import OcrFailed, Tesseract
from plugins.parsers.pdf.extraction.words import read_words
from plugins.parsers.pdf.model import Box, Page
from ragcore import SourceFile

_FEW_WORDS = 25
_PART_OF_THE_PAGE = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
_OCR_SHARE_OF_TIME = 0.8  # the pages read by then are worth more than a time-out


class PageReader:
    def __init__(self, source: SourceFile) -> None:
        self._tesseract = Tesseract(source.language, _OCR_SHARE_OF_TIME * source.limits.seconds)
        self.unread: defaultdict[str, list[int]] = defaultdict(list)  # by cause and remedy
        self._recognised: list[int] = []
        self._garbled: list[int] = []
        self._withheld: defaultdict[str, list[int]] = defaultdict(list)

    def read(self, document: pdfium.PdfDocument, number: int) -> Page:
        try:
            source = self._load(document, number)
            try:
                return self._read(source, number)
            finally:
                source.close()
        except pdfium.PdfiumError:
            self.unread["the file is damaged there. Save or export it as PDF again"].append(number)
            return Page(number, 1, 1)

    def _read(self, source: pdfium.PdfPage, number: int) -> Page:
        page, matrix = read_words(source, number)
        read_graphics(source, page, matrix)
        if drop_unseen(source, page):
            self._withheld["invisible text"].append(number)
        garbled = _decode(page)
        if garbled > 0.3 or _is_a_picture(page):
            page.words = [word for word in page.words if UNKNOWN not in word.text]
            return self._recognise(source, page, replace_text=garbled > 0.3)
        if garbled > 0.01:
            self._garbled.append(number)
        return page

    def _recognise(self, source: pdfium.PdfPage, page: Page, replace_text: bool) -> Page:
        try:
            seen = self._tesseract.read(source, page.number, page.turn if page.words else source.get_rotation())
        except OcrFailed as failure:
            self.unread[f"there is only a picture of the text, and {failure}"].append(page.number)
            return page
        if not seen.words and (replace_text or not page.words):
            self.unread["no legible text was found there. If there is some, upload a clearer copy"].append(page.number)
        if len(seen.words) <= (0 if replace_text else len(page.words) + 3 * bool(page.words)):
            return page
        self._recognised.append(page.number)
        if abs(seen.width - page.width) < 2:
            typed = [Box(word.x0 - 2, word.base - word.style.size, word.x1 + 2, word.base + 2) for word in page.words]
            seen.words = [word for word in seen.words if not any(box.holds(*word.centre) for box in typed)]
            for word in page.words:
                word.style = word.style._replace(turn=(word.style.turn - page.turn) % 360)
            seen.words += page.words
        return seen

    def warnings(self) -> tuple[str, ...]:
        found = [f"Could not read {name_pages(numbers)}: {cause}." for cause, numbers in self.unread.items()]
        if self._recognised:
            found.append(f"Text recognition was used on {name_pages(self._recognised)}. Check the names and numbers.")
            found += filter(None, [self._tesseract.language_warning])
        if self._garbled:
            found.append(
                f"Some characters on {name_pages(self._garbled)} are shown as {UNKNOWN}, since their font does not "
                "say what they are. Upload the original document, or export it as PDF again."
            )
        return tuple(found)

    def withheld(self) -> tuple[str, ...]:
        return tuple(f"{what} on {name_pages(numbers)}" for what, numbers in self._withheld.items())

    def _load(self, document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
        """The page, with what was typed into its fields and text boxes made part of it. The file is not changed."""
        page = document[number - 1]
        kinds, unread = set(), set()
        for position in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, position)
            kinds.add(kind := raw.FPDFAnnot_GetSubtype(annotation))
            is_hidden = raw.FPDFAnnot_GetFlags(annotation) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW)
            if kind not in _PART_OF_THE_PAGE or is_hidden:
                unread.add("attachments" if kind == raw.FPDF_ANNOT_FILEATTACHMENT else "comments")
            raw.FPDFPage_CloseAnnot(annotation)
        for what in sorted(unread):
            self._withheld[what].append(number)
        if kinds & {raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STRIKEOUT, raw.FPDF_ANNOT_SQUARE}:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            return document[number - 1]
        return page


def _decode(page: Page) -> float:
    """Turn the words' codes into characters. Returns the share of the text that stays unknown."""
    unmapped = [word for word in page.words if word.unmapped and not word.style.symbols]
    guesses = guess_unmapped([word.text for word in unmapped]) if unmapped else None
    for index, word in enumerate(unmapped):
        if guesses:
            word.text = guesses[index]
        elif len(word.text) == 1 and not word.style.math and not word.text.isalnum():
            word.text = "•"
        else:
            word.text = UNKNOWN * len(word.text)
    for word in page.words:
        word.text = clean(word.text, word.style.symbols)
    page.words = [word for word in page.words if word.text]
    text = "".join([word.text for word in page.words])
    return text.count(UNKNOWN) / max(len(text), 1)


def _is_a_picture(page: Page) -> bool:
    if len(page.words) > _FEW_WORDS:
        return False
    covered = sum((box.x1 - box.x0) * (box.bottom - box.top) for box in page.pictures) / max(
        page.width * page.height, 1
    )
    if all(not 0.1 < word.base / page.height < 0.9 for word in page.words):  # at most a stamp or a page number
        return covered > (0.1 if page.words else 0.01) or page.curves > 10
    return covered > 0.3 and page.height > page.width  # on a slide, a large picture is a backdrop or a figure


def name_pages(numbers: list[int]) -> str:
    """Such as "page 2" or "pages 1–3, 7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ("page " if len(numbers) == 1 else "pages ") + ", ".join("–".join(map(str, run)) for run in runs)
