"""Gets each page's words, from its text or else from its picture, and notes what staff should know."""

from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from itertools import groupby

import numpy as np
import pypdfium2 as pdfium

from plugins.parsers.pdf.characters import UNKNOWN, clean, guess_unmapped
from plugins.parsers.pdf.extraction import native
from plugins.parsers.pdf.extraction.annotations import AnnotatedPage
from plugins.parsers.pdf.extraction.boxes import add_choice, read_drawn_boxes
from plugins.parsers.pdf.extraction.graphics import read_graphics
from plugins.parsers.pdf.extraction.hidden_text import drop_unseen, text_layer
from plugins.parsers.pdf.extraction.ocr import OcrFailed, Tesseract
from plugins.parsers.pdf.extraction.pictures import INK, render
from plugins.parsers.pdf.extraction.words import WordReader
from plugins.parsers.pdf.model import Page
from ragcore import SourceFile

_FEW_WORDS = 25
_FEWEST_EDGES = 300  # between print and paper, in a picture that holds a few words
_OCR_SHARE_OF_TIME = 0.8  # the pages read by then are worth more than a time-out


class PageReader:
    def __init__(self, source: SourceFile) -> None:
        self._tesseract = Tesseract(source.language, _OCR_SHARE_OF_TIME * source.limits.seconds)
        self.unread: defaultdict[str, list[int]] = defaultdict(list)  # by cause and remedy
        self._recognised: list[int] = []
        self._garbled: list[int] = []
        self._backdrops: set[int] = set()

    def read(self, document: pdfium.PdfDocument, number: int) -> Page:
        try:
            annotated = AnnotatedPage(document, number)
            with closing(annotated.source):
                return self._read(annotated, number)
        except pdfium.PdfiumError:
            self.unread["the file is damaged there. Save or export it as PDF again"].append(number)
            return Page(number, 1, 1)

    def _read(self, annotated: AnnotatedPage, number: int) -> Page:
        source, reader = annotated.source, WordReader(annotated.source, number)
        page = reader.page
        painted = read_graphics(source, page, reader.matrix)
        share = sum(box.width * (box.bottom - box.top) for box in page.pictures) / max(page.width * page.height, 1)
        if len(page.words) > _FEW_WORDS and share > 0.5 and (layer := text_layer(source, page, painted)):
            page.words = (reader := WordReader(source, number, invisible=layer)).page.words
        drop_unseen(source, page, reader, painted)
        page.withheld |= annotated.withheld
        garbled, texts = _decode(page), [one.address for one in painted if one.kind == "text"]
        if garbled > 0.3:
            page.words = [word for word in page.words if UNKNOWN not in word.text]
            page = self._recognise(source, page, [])
        elif self._is_a_picture(source, page, texts, share):
            page = self._recognise(source, page, texts)
        elif garbled > 0.01:
            self._garbled.append(number)
        for text, bounds in annotated.choices:
            add_choice(text, native.box_of(reader.matrix, *bounds), page)
        read_drawn_boxes(source, page)
        page.drawings = [native.box_of(reader.matrix, *bounds) for bounds in annotated.drawings]
        return page

    def _is_a_picture(self, source: pdfium.PdfPage, page: Page, texts: list[int], share: float) -> bool:
        if sum(word.style.invisible for word in page.words) > _FEW_WORDS:  # a scan that has its own text layer
            return False
        if len(page.words) <= _FEW_WORDS and all(not 0.1 < word.base / page.height < 0.9 for word in page.words):
            return share > (0.1 if page.words else 0.01) or page.curves > 10
        if share < (0.3 if len(page.words) <= _FEW_WORDS and page.height > page.width else 0.5):
            return False
        # Beside typed text, a picture may as well be a photograph, or the backdrop of every page.
        picture = render(source, page.turn, 1, texts)
        is_new = (key := hash(picture.pixels.tobytes())) not in self._backdrops
        self._backdrops.add(key)
        pixels = picture.within(max(page.pictures, key=lambda box: box.width * (box.bottom - box.top)))
        is_on_paper = pixels.size > 0 and np.mean(abs(pixels - np.median(pixels)) < INK / 2) > 0.5
        return bool(is_new and is_on_paper and np.sum(abs(np.diff(pixels)) > INK) > _FEWEST_EDGES)

    def _recognise(self, source: pdfium.PdfPage, page: Page, typed: list[int]) -> Page:
        """The page with the words of its picture. The `typed` objects are left out of that, being read already."""
        try:
            seen = self._tesseract.read(source, page, typed)
        except OcrFailed as failure:
            self.unread[f"there is only a picture of the text, and {failure}"].append(page.number)
            return page
        if not seen.words and not (typed and page.words):
            self.unread["no legible text was found there. If there is some, upload a clearer copy"].append(page.number)
        known = [word.box.inset(-2) for word in page.words if word.style.invisible or not typed]
        words = [word for word in seen.words if not any(box.holds(*word.centre) for box in known)]
        if len(words) <= 3 * bool(typed and page.words):
            return page
        self._recognised.append(page.number)
        if seen.turn != page.turn:
            stamp = [replace(word, text=" ".join(word.text for word in page.words)) for word in page.words[:1]]
            page = replace(seen, words=stamp, withheld=page.withheld)
        page.words = words + [replace(word, order=word.order + words[-1].order + 99) for word in page.words]
        return page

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


def name_pages(numbers: list[int]) -> str:
    """Such as "page 2" or "pages 1–3, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {named}" if len(numbers) == 1 else f"pages {named}"
