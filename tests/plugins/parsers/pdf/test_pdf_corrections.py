"""Text that was hidden, covered or crossed out, and what was typed in its place."""

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from ragcore import Locator
from tests.plugins.parsers.pdf.making import annotate, drawn, write

QUESTION, ANSWER = "What is six times seven?", "The answer is 42."
AREA = (60, 590, 260, 620)
EXAM = "The exam is on 9 March in the hall."
START, END = (72 + stringWidth(text, "Helvetica", 11) for text in ("The exam is on ", "The exam is on 9 March"))
DATE = (START, 697, END, 710)
QUAD = (START, 710, END, 710, START, 697, END, 697)


def box(colour, area=AREA, alpha=1):
    def draw(canvas):
        canvas.saveState()
        canvas.setFillColor(colour, alpha)
        canvas.rect(area[0], area[1], area[2] - area[0], area[3] - area[1], stroke=0, fill=1)
        canvas.restoreState()

    return draw


def picture(image):
    return lambda canvas: canvas.drawImage(ImageReader(image), 60, 590, 200, 30, mask="auto")


def marker_pen(canvas):
    canvas.setLineWidth(14)
    canvas.line(60, 603, 260, 605)


def gradient(canvas):
    canvas.clipPath((path := canvas.beginPath(), path.rect(60, 590, 200, 30))[0], stroke=0)
    canvas.linearGradient(60, 590, 260, 620, ("red", "blue"))


def note(text, area, **entries):
    return annotate("FreeText", area, Contents=text, DA="/Helv 11 Tf 1 0 0 rg", **entries)


def exam_with(*marks):
    def page(canvas):
        write(canvas, [EXAM])
        for mark in marks:
            mark(canvas)

    return drawn(page)


def worksheet(*marks, **options):
    def page(canvas):
        write(canvas, [QUESTION])
        write(canvas, [ANSWER], y=600)
        for mark in marks:
            mark(canvas)

    return drawn(page, **options)


COVERS = {
    "white box": box("white"),
    "black box": box("black"),
    "yellow box": box("yellow"),
    "box that misses the tips": box("white", (60, 599, 260, 607)),
    "oval": lambda canvas: canvas.ellipse(30, 580, 230, 630, fill=1),
    "picture": picture(Image.effect_noise((200, 30), 90)),
    "marker pen": marker_pen,
    "gradient": gradient,
    "square annotation": annotate("Square", AREA, IC=(1, 1, 1), C=(1, 1, 1)),
    "black highlight": annotate("Highlight", AREA, C=(0, 0, 0), QuadPoints=(60, 620, 260, 620, 60, 590, 260, 590)),
    "ink": annotate("Ink", AREA, InkList=((60, 603, 260, 604),), Border=(0, 0, 16)),
    "redaction mark": annotate("Redact", AREA),
}


@pytest.mark.parametrize("cover", COVERS)
def test_covered_text_is_withheld(read, cover):
    document = read(worksheet(COVERS[cover]))
    assert document.text == QUESTION
    assert "invisible text on page 1" in document.withheld


@pytest.mark.parametrize(
    "mark",
    [
        box("yellow", alpha=0.4),
        picture(Image.new("RGBA", (20, 3), (255, 0, 0, 30))),
        lambda canvas: canvas.rect(60, 590, 200, 30),
        lambda canvas: canvas.ellipse(68, 596, 165, 612),
        annotate("Highlight", AREA, C=(1, 1, 0), QuadPoints=(60, 620, 260, 620, 60, 590, 260, 590)),
        annotate("Square", AREA, C=(1, 0, 0)),
    ],
    ids=["tint", "watermark", "frame", "ring", "highlight", "frame annotation"],
)
def test_text_that_shows_through_is_read(read, mark):
    assert read(worksheet(mark)).text == f"{QUESTION}\n\n{ANSWER}"


@pytest.mark.parametrize("watermark", [False, True])
def test_what_is_typed_over_covered_text_is_read(read, watermark):
    marks = [box("white"), lambda canvas: write(canvas, ["The answer comes on Friday."], y=600)]
    marks += [picture(Image.new("RGBA", (20, 3), (255, 0, 0, 30)))] * watermark
    assert read(worksheet(*marks)).text == f"{QUESTION}\n\nThe answer comes on Friday."


@pytest.mark.parametrize("type_over", [lambda canvas: write(canvas, ["2 May"], START), note("2 May", DATE)])
def test_a_correction_takes_the_place_of_the_words_under_it(read, type_over):
    assert read(exam_with(box("white", DATE), type_over)).text == "The exam is on 2 May in the hall."


def test_a_box_over_part_of_a_word(read):
    def page(canvas):
        write(canvas, ["Answer:42"])
        box("white", (72 + stringWidth("Answer:", "Helvetica", 11), 695, 200, 715))(canvas)

    assert read(drawn(page)).text == "Answer:"


def in_white(canvas):
    canvas.setFillColor("white")
    write(canvas, [ANSWER], y=600)


def on_its_own_colour(canvas):
    box("black")(canvas)
    write(canvas, [ANSWER], y=600)


def off_the_page(canvas):
    write(canvas, [ANSWER], y=-50)


def not_painted(canvas):
    canvas.drawString(72, 600, ANSWER, mode=3)


@pytest.mark.parametrize("hide", [in_white, on_its_own_colour, off_the_page, not_painted])
def test_text_that_nobody_sees_is_withheld(read, hide):
    def page(canvas):
        write(canvas, [QUESTION])
        hide(canvas)

    document = read(drawn(page))
    assert (document.text, document.withheld) == (QUESTION, ("invisible text on page 1",))


def test_white_text_on_a_dark_box_is_read(read):
    def page(canvas):
        canvas.rect(60, 590, 200, 30, fill=1)
        in_white(canvas)

    document = read(drawn(page))
    assert (document.text, document.withheld) == (ANSWER, ())


STRIKES = {
    "line": lambda canvas: canvas.line(START, 703, END, 703),
    "slanted line": lambda canvas: canvas.line(START - 2, 700, END + 2, 707),
    "curve": lambda canvas: canvas.bezier(START, 702, START + 9, 707, END - 9, 701, END, 705),
    "strike-out": annotate("StrikeOut", DATE, QuadPoints=QUAD, C=(1, 0, 0)),
    "line annotation": annotate("Line", DATE, L=(START, 703, END, 704)),
    "ink": annotate("Ink", DATE, InkList=((START, 702, START + 20, 705, END, 703),)),
}


@pytest.mark.parametrize("strike", STRIKES)
def test_crossed_out_text_is_withheld(read, strike):
    document = read(exam_with(STRIKES[strike]))
    assert (document.text, document.unclear) == ("The exam is on [crossed out] in the hall.", ())
    assert "struck-out text on page 1" in document.withheld


def test_a_note_above_crossed_out_text_is_read_in_its_place(read):
    document = read(exam_with(STRIKES["strike-out"], note("23 March", (START, 708, START + 80, 724))))
    assert document.text == "The exam is on [crossed out] 23 March in the hall."


def test_a_note_with_no_stored_appearance_is_read(read):
    document = read(exam_with(STRIKES["strike-out"], note("Moved to 23 March", (250, 694, 400, 712))))
    assert document.text == "The exam is on [crossed out] in the hall. Moved to 23 March"


def test_a_note_that_is_not_shown_stays_unread_beside_one_that_is(read):
    document = read(exam_with(note("SECRET", AREA, F=32), note("Bring a pen.", (72, 500, 200, 520))))
    assert document.text == f"{EXAM}\n\nBring a pen."


def test_staff_are_shown_a_page_that_was_scribbled_on(read):
    document = read(exam_with(annotate("Ink", (60, 660, 260, 740), InkList=((60, 660, 260, 740), (60, 740, 260, 660)))))
    assert document.unclear == (Locator(page=1),)
    assert "page 1" in document.warnings[0]


@pytest.mark.parametrize("style", [{}, {"DA": "0 0 1 rg"}, {"DA": "1 1 1 rg", "C": (1, 1, 1)}])
def test_a_note_that_names_no_font_is_read(read, style):
    typed = annotate("FreeText", (START, 708, START + 80, 724), Contents="23 March", **style)
    assert read(exam_with(STRIKES["strike-out"], typed)).text == "The exam is on [crossed out] 23 March in the hall."


def test_a_note_that_is_longer_than_its_box_is_wide_is_read_whole(read):
    text = "The exam has been moved to 23 March because of the snow, and is now in the gym."
    assert read(exam_with(note(text, (300, 500, 420, 600)))).text == f"{EXAM}\n\n{text}"
