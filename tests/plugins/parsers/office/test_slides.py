import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from ragcore import Limits, Locator, ParseError
from tests.plugins.parsers.builders import add_slide, add_slide_table, saved
from tests.plugins.parsers.parsing import outline, read, rows


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    add_slide(deck, "Grading", "Two exams\nOne essay")
    return deck


def add_text(shapes, text, left=0, top=0):
    box = shapes.add_textbox(left, top, 900_000, 300_000)
    box.text = text
    return box


def test_titles_and_bullets(deck):
    document = read("deck.pptx", saved(deck))
    assert (document.title, outline(document)) == ("Grading", ["# Grading", "- Two exams", "- One essay"])


def test_a_table_of_one_row_and_grouped_shapes_are_read_with_their_slide(deck):
    add_slide_table(add_slide(deck), [["Midterm", "30%"]])
    add_text(add_slide(deck).shapes.add_group_shape().shapes.add_group_shape().shapes, "Bring a pen")
    found = [(block.text, block.locator) for block in read("deck.pptx", saved(deck)).blocks[3:]]
    assert found == [("Midterm | 30%", Locator(slide=2)), ("Bring a pen", Locator(slide=3))]


def test_loose_shapes_are_read_from_the_top_left(deck):
    shapes = add_slide(deck).shapes
    for text, left, top in (("third", 0, 2_000_000), ("second", 3_000_000, 0), ("- first", 0, 20_000)):
        add_text(shapes, text, left, top)
    assert outline(read("deck.pptx", saved(deck)))[3:] == ["- first", "second", "third"]


def test_code_keeps_its_indentation_and_blank_lines(deck):
    code = "def f():\n    return 1\n\nf()"
    for paragraph in add_text(add_slide(deck).shapes, code).text_frame.paragraphs:
        for run in paragraph.runs:
            run.font.name = "Courier New"
    assert outline(read("deck.pptx", saved(deck)))[-1] == f"code: {code}"


def test_a_chart_is_read_as_its_table(deck):
    data = CategoryChartData(number_format="0%")
    data.categories = ["Exam", "Essay"]
    data.add_series("Weight", [0.7, 0.3])
    add_slide(deck).shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 900_000, 900_000, data)
    assert rows(read("deck.pptx", saved(deck))) == [("| Weight", "Exam | 70%"), ("| Weight", "Essay | 30%")]


@pytest.mark.parametrize("include_notes", [False, True])
def test_a_hidden_slide_is_withheld_and_keeps_its_number(deck, include_notes):
    hidden = add_slide(deck, "Secret", "Secret")
    hidden.element.set("show", "0")
    hidden.notes_slide.notes_text_frame.text = "Secret"
    add_slide(deck, "Labs")
    document = read("deck.pptx", saved(deck), include_notes=include_notes)
    assert "Secret" not in document.text
    assert (document.withheld, document.blocks[-1].locator.slide) == (("slide 2 (hidden)",), 3)


def test_speaker_notes_are_withheld_unless_staff_include_them(deck):
    deck.slides[0].notes_slide.notes_text_frame.text = "Hint at question 3"
    withheld, included = (read("deck.pptx", saved(deck), include_notes=choice) for choice in (False, True))
    assert ("Hint" in withheld.text, withheld.withheld) == (False, ("speaker notes of slide 1",))
    assert (included.blocks[-1].text, included.withheld) == ("Hint at question 3", ())


def test_shapes_that_are_hidden_or_beside_the_slide_are_withheld(deck):
    shapes = deck.slides[0].shapes
    add_text(shapes, "Secret").element.nvSpPr.cNvPr.set("hidden", "1")
    add_text(shapes, "Secret", left=deck.slide_width + 1)
    document = read("deck.pptx", saved(deck))
    assert ("Secret" in document.text, document.withheld) == (False, ("hidden shapes on slide 1",))


def test_slides_count_towards_the_page_limit(deck):
    add_slide(deck, "More")
    with pytest.raises(ParseError, match="2 slides, and the limit is 1"):
        read("deck.pptx", saved(deck), limits=Limits(pages=1))
