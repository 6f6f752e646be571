import pytest

from ragcore import ParseError
from tests.plugins.parsers.pdf.making import drawn, page_of, scan_of
from tests.support import program

LINES = (
    "The final exam takes place on Monday in the main hall, and",
    "lasts for three hours. You may bring one page of notes and",
    "a calculator, but phones and watches must stay in your bag",
    "until the last paper has been collected by the staff.",
)


@pytest.fixture
def no_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("turn", [0, 180])
def test_a_scanned_page_is_read_and_named(read, turn):
    program("tesseract")
    document = read(drawn(page_of("Read this first."), scan_of(*LINES, turn=turn, strip=True)))
    assert [(block.locator.page, block.text) for block in document.blocks] == [
        (1, "Read this first."),
        (2, " ".join(LINES)),
    ]
    assert document.warnings == ("Text recognition was used on page 2. Check the names and numbers.",)


def test_a_missing_language_pack_is_named(read):
    program("tesseract")
    document = read(drawn(scan_of(*LINES, strip=True)), language="am")
    assert "final exam" in document.text
    assert "Install tesseract-ocr-amh" in document.warnings[-1]


def test_a_scan_with_nothing_legible_fails(read):
    program("tesseract")
    with pytest.raises(ParseError, match=r"no legible text.*clearer copy"):
        read(drawn(scan_of(strip=True)))


@pytest.mark.usefixtures("no_tesseract")
def test_without_tesseract_the_unread_pages_are_named(read):
    scan, text = scan_of(*LINES), page_of("Read this first.")
    (warning,) = read(drawn(scan, scan, text, scan)).warnings
    assert "pages 1–2, 4" in warning
    assert "tesseract-ocr" in warning


@pytest.mark.usefixtures("no_tesseract")
def test_without_tesseract_a_scan_fails_with_the_remedy(read):
    with pytest.raises(ParseError, match=r"only a picture.*tesseract-ocr"):
        read(drawn(scan_of(*LINES)))


@pytest.mark.usefixtures("no_tesseract")
def test_a_scanners_own_text_layer_is_used(read):
    def page(canvas):
        scan_of(*LINES)(canvas)
        canvas.setFont("Helvetica", 14)
        for index, line in enumerate(LINES):
            canvas.drawString(72, 700 - 17.5 * index, line, mode=3)

    document = read(drawn(page))
    assert (document.text, document.warnings, document.withheld) == (" ".join(LINES), (), ())
