"""Reads the pictures of pages with the Tesseract program."""

import html
import os
import re
import shutil
import subprocess
import time
from contextlib import suppress
from functools import cached_property
from statistics import median

import pypdfium2 as pdfium
from langcodes import Language, tag_is_valid

from plugins.parsers.pdf.characters import clean
from plugins.parsers.pdf.extraction.pictures import Picture, render
from plugins.parsers.pdf.model import Page, Style, Word

_SCALE = 300 / 72
_SECONDS_A_PAGE = 120
_SURE, _LEGIBLE = 70, 45  # Tesseract's mean confidence, out of 100
_PACKS = {"nb": "nor", "nn": "nor", "zh": "chi_sim"}  # the others are named by their ISO 639-3 codes
_MISREAD_BULLETS = frozenset("¢©®«»°e")
_LINE = re.compile(r"<span class='ocr_(?:line|header|caption|textfloat)'[^>]*title=\"bbox ([^;]+);([^\"]*)\"")
_WORD = re.compile(r"<span class='ocrx_word'[^>]*title='bbox ([^;]+); x_wconf (\d+)[^>]*>(.*?)</span>", re.DOTALL)


class OcrFailed(Exception):
    """The message says why, and how to mend it."""


class Tesseract:
    def __init__(self, language: str, seconds: float) -> None:
        self._program = shutil.which("tesseract")
        self._language = language if tag_is_valid(language) else "en"
        self._deadline = time.monotonic() + seconds
        self.language_warning = ""

    def read(self, source: pdfium.PdfPage, page: Page, without: list[int]) -> Page:
        """The words in the page's picture, less the objects at these addresses; none, if nothing is legible."""
        if self._program is None:
            raise OcrFailed(
                "the text recognition program Tesseract is not installed. Install it (the package tesseract-ocr) "
                "and upload the file again, or upload a copy whose text can be selected"
            )
        rotation = source.get_rotation() if without else page.turn  # a stamp may run up the margin
        picture = render(source, rotation, _SCALE, without)
        seen, confidence = self._recognise(picture, page.number, rotation)
        if seen.words and confidence < _SURE and (turn := self._turn_needed(picture)):
            turned = self._recognise(render(source, rotation + turn, _SCALE, without), page.number, rotation + turn)
            seen, confidence = max((seen, confidence), turned, key=lambda result: result[1])
        if confidence < _LEGIBLE:
            seen.words = []
        return seen

    @cached_property
    def _packs(self) -> str:
        installed = self._run(["--list-langs"]).split()
        wanted = _PACKS.get(self._language) or Language.get(self._language).to_alpha3()
        if wanted in installed:
            return wanted
        package = f"tesseract-ocr-{wanted.replace('_', '-')}"
        if "eng" not in installed:
            raise OcrFailed(f"Tesseract has no pack for the language. Install {package} and upload the file again")
        self.language_warning = (
            f"Scanned pages were read as English, since Tesseract has no pack for the course's language. "
            f"Install {package} and upload the file again."
        )
        return "eng"

    def _recognise(self, picture: Picture, number: int, rotation: int) -> tuple[Page, float]:
        options = ["-l", self._packs, "--dpi", str(round(picture.scale * 72)), "-c", "tessedit_create_hocr=1"]
        words, confidence = _words(self._run(["stdin", "stdout", *options], picture), picture.scale, rotation % 360)
        height, width = (length / picture.scale for length in picture.pixels.shape)
        return Page(number, width, height, words, turn=rotation % 360), confidence

    def _turn_needed(self, picture: Picture) -> int:
        with suppress(OcrFailed):  # too little text to tell, or no orientation pack
            return sum(map(int, re.findall(r"Rotate: (\d+)", self._run(["stdin", "stdout", "--psm", "0"], picture))))
        return 0

    def _run(self, arguments: list[str], picture: Picture | None = None) -> str:
        image = b"P5 %d %d 255\n" % picture.pixels.shape[::-1] + picture.pixels.astype("B").data if picture else b""
        seconds = min(_SECONDS_A_PAGE, self._deadline - time.monotonic())
        too_slow = OcrFailed("text recognition ran out of time. Split the file and upload the parts")
        if seconds <= 0:
            raise too_slow
        try:
            done = subprocess.run(
                [str(self._program), *arguments],
                input=image,
                capture_output=True,
                timeout=seconds,
                check=True,
                env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # its threads slow it down on a busy machine
            )
        except subprocess.TimeoutExpired:
            raise too_slow from None
        except (OSError, subprocess.CalledProcessError) as error:
            remedy = "Check its installation, or upload a copy whose text can be selected"
            raise OcrFailed(f"Tesseract failed. {remedy}") from error
        return done.stdout.decode("utf-8", "replace")


def _words(hocr: str, scale: float, turn: int) -> tuple[list[Word], float]:
    pieces = _LINE.split(hocr)[1:]
    lines = []
    for box, properties, content in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        left, top, _, bottom = map(float, box.split())
        baseline = re.search(r"baseline (\S+) ([^\s;]+)", properties)
        height = re.search(r"x_size ([^\s;]+)", properties)
        slope, offset = (float(baseline[1]), float(baseline[2])) if baseline else (0.0, 0.0)
        lines.append((left, bottom + offset, slope, float(height[1]) if height else bottom - top, content, baseline))
    if not lines:
        return [], 0
    skew, usual = median(line[2] for line in lines), median(line[3] for line in lines)
    words: list[Word] = []
    confidences = []
    for left, base, _, size, content, level in lines:
        # Measured heights waver, and each would otherwise count as a font size of its own.
        style = Style(max(round((usual if 0.7 < size / usual < 1.3 else size) / scale), 2), turn=turn)
        found = _WORD.findall(content)
        starts_an_item = any(markup[:1].isupper() for _, _, markup in found[1:2])
        for place, (box, confidence, markup) in enumerate(found):
            if text := clean(html.unescape(re.sub("<[^>]*>", "", markup)).strip()):
                text = "•" if place == 0 and text in _MISREAD_BULLETS and starts_an_item else text
                x0, _, x1, _ = ((float(value) + skew * base) / scale for value in box.split())
                words.append(Word(text, x0, x1, (base - skew * left) / scale, style, 6 * len(words)))
                confidences.append(int(confidence) if level else 0)  # a sideways line has no baseline
    return words, sum(confidences) / max(len(confidences), 1)
