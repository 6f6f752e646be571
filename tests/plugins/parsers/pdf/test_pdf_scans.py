import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from ragcore import ParseError
from tests.plugins.parsers.pdf.making import PROSE, drawn, page_of, scan_of, write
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


@pytest.mark.parametrize("turn", [0, 90])
def test_a_scan_is_read_whatever_stamp_it_bears(read, turn):
    program("tesseract")
    stamp = PROSE.replace(". ", ".\n").splitlines()

    def page(canvas):
        scan_of(*LINES, strip=True)(canvas)
        canvas.rotate(turn)
        write(canvas, stamp, *((2, -20) if turn else (72, 60)), size=3.5 if turn else 8)

    assert [block.text for block in read(drawn(page)).blocks] == [" ".join(LINES), " ".join(stamp)]


@pytest.mark.usefixtures("no_tesseract")
@pytest.mark.parametrize("backdrop", [Image.linear_gradient("L"), Image.effect_noise((200, 300), 120)])
def test_a_backdrop_is_not_taken_for_a_scan(read, backdrop):
    def page(canvas):
        canvas.drawImage(ImageReader(backdrop), 0, 0, 595, 842)
        write(canvas, LINES)

    assert read(drawn(page)).warnings == ()


def test_a_picture_of_a_page_is_read_and_the_text_under_it_is_not(read):
    program("tesseract")
    document = read(
        drawn(lambda canvas: (write(canvas, ["The answer is 42."], y=99), scan_of(*LINES, strip=True)(canvas)))
    )
    assert (document.text, document.withheld) == (" ".join(LINES), ("invisible text on page 1",))


@pytest.mark.usefixtures("no_tesseract")
def test_a_box_on_a_scan_hides_its_text_layer_too(read):
    def page(canvas):
        scan_of(*LINES)(canvas)
        canvas.setFont("Helvetica", 14)
        for index, line in enumerate(LINES):
            canvas.drawString(72, 700 - 17.5 * index, line, mode=3)
        canvas.rect(60, 640, 500, 20, fill=1)

    assert read(drawn(page)).text == " ".join(LINES[:3])


@pytest.mark.usefixtures("no_tesseract")
@pytest.mark.parametrize("covered", [False, True])
def test_a_text_layer_under_the_scan_is_used(read, covered):
    def page(canvas):
        write(canvas, LINES, size=14)
        scan_of(*LINES)(canvas)
        if covered:
            canvas.rect(70, 643, 160, 16, fill=1)

    document = read(drawn(page))
    last = "collected by the staff." if covered else LINES[3]
    assert document.text.startswith(" ".join(LINES[:3])) and document.text.endswith(last)
    assert ("last paper" not in document.text, document.warnings) == (covered, ())


@pytest.mark.usefixtures("no_tesseract")
@pytest.mark.parametrize("cover", [scan_of(), scan_of(*LINES[:2]), scan_of(*LINES * 4)])
def test_text_under_a_picture_of_something_else_is_no_text_layer(read, cover):
    document = read(drawn(page_of("Read this first."), lambda canvas: (write(canvas, LINES, size=14), cover(canvas))))
    assert (document.text, document.withheld) == ("Read this first.", ("invisible text on page 2",))
