import pptx
import pytest
from pptx.enum.shapes import MSO_CONNECTOR, MSO_SHAPE
from pptx.util import Pt

from ragcore import Locator
from tests.plugins.parsers.builders import add_slide, add_slide_table, saved
from tests.plugins.parsers.parsing import outline, read, rows

COLUMNS = ["## Bring", "- Boots", "- Lunch", "## Leave at home", "- Dogs", "- Drones"]
DATES = ["row: 2 May | Proposal", "row: Mon 9 May | Lab 2 due", "row: 30 May | Viva"]
UNCLEAR = (Locator(slide=1),)


@pytest.fixture
def deck():
    return pptx.Presentation()


def put(shapes, text, left, top, width=200, height=30, bold=False, font=None):
    box = shapes.add_textbox(*map(Pt, (left, top, width, height)))
    box.text = text
    box.text_frame.paragraphs[0].runs[0].font.bold = bold
    for paragraph in box.text_frame.paragraphs:
        paragraph.runs[0].font.name = font
    return box


def slide_of(deck, *boxes):
    shapes = add_slide(deck).shapes
    for box in boxes:
        put(shapes, *box)
    return shapes


def cover(shapes, *box):
    shape = shapes.add_shape(MSO_SHAPE.RECTANGLE, *map(Pt, box))
    shape.fill.solid()
    return shape


def line(shapes, *ends):
    shapes.add_connector(MSO_CONNECTOR.STRAIGHT, *map(Pt, ends))


def read_deck(deck, **options):
    return read("deck.pptx", saved(deck), **options)


@pytest.mark.parametrize(
    "boxes",
    [
        [("Dogs\nDrones", 350, 140), ("Bring", 30, 100), ("Leave at home", 350, 100), ("Boots\nLunch", 30, 140)],
        [
            *(("Bring", 30, 104, 330), ("Leave at home", 350, 96, 330)),
            *(("Boots\nLunch", 50, 125, 310, 200), ("Dogs\nDrones", 370, 150, 200, 90)),
        ],
        [
            *(("Bring", 30, 100, 200, 30, True), ("Leave at home", 350, 100, 200, 30, True)),
            *(("Boots", 30, 140), ("Dogs", 350, 140), ("Lunch", 30, 180), ("Drones", 350, 180)),
        ],
        [("Bring\nBoots\nLunch", 30, 100, 200, 90, True), ("Leave at home\nDogs\nDrones", 350, 90, 200, 90, True)],
    ],
    ids=["even", "overlapping", "a box an item", "a box a column"],
)
def test_each_heading_is_followed_by_its_own_items(deck, boxes):
    slide_of(deck, *boxes, ("The bus leaves at nine.", 30, 400, 600))
    document = read_deck(deck)
    assert (outline(document), document.unclear) == (["The bus leaves at nine.", *COLUMNS], ())


def test_columns_in_the_placeholders_of_a_layout(deck):
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Comparison"))
    texts = ["Field trip", "Bring", "Boots\nLunch", "Leave at home", "Dogs\nDrones"]
    for placeholder, text in zip(slide.placeholders, texts, strict=True):
        placeholder.text = text
    assert outline(read_deck(deck)) == ["# Field trip", *COLUMNS]


def test_columns_whose_headings_are_a_group_that_was_moved(deck):
    group = slide_of(deck, ("Boots\nLunch", 30, 140), ("Dogs\nDrones", 350, 140)).add_group_shape()
    put(group.shapes, "Bring", 1000, 1000, 400, 60)
    put(group.shapes, "Leave at home", 1640, 1000, 400, 60)
    group.left, group.top, group.width, group.height = map(Pt, (30, 100, 520, 30))
    assert outline(read_deck(deck)) == COLUMNS


def test_cards_in_two_rows(deck):
    cards = [("Bring", "Boots\nLunch"), ("Leave at home", "Dogs\nDrones"), ("Wear", "Wool\nHats"), ("Buy", "Maps\nTea")]
    places = [(30, 100), (350, 100), (30, 260), (350, 260)]
    for (name, items), (left, top) in zip(cards, places, strict=True):
        shapes = (deck.slides[0] if len(deck.slides) else add_slide(deck)).shapes
        put(shapes, name, left, top)
        put(shapes, items, left, top + 35, 200, 100)
    assert outline(read_deck(deck)) == [*COLUMNS, "## Wear", "- Wool", "- Hats", "## Buy", "- Maps", "- Tea"]


@pytest.mark.parametrize(
    "places",
    [
        [(30, 200, 30, 260), (250, 200, 250, 260), (470, 200, 470, 260)],
        [(30, 260, 30, 200), (250, 260, 250, 200), (470, 260, 470, 200)],
        [(30, 200, 30, 160), (180, 280, 180, 320), (330, 200, 330, 160)],
        [(30, 100, 260, 104), (30, 200, 260, 196), (30, 300, 260, 300)],
    ],
    ids=["labels below", "labels above", "alternating", "downwards"],
)
def test_a_timeline_keeps_each_date_with_its_label(deck, places):
    shapes = slide_of(deck, ("All at noon.", 30, 480))
    line(shapes, 30, 245, 700, 245)
    for row, place in zip(DATES, places, strict=True):
        date, label = row.removeprefix("row: ").split(" | ")
        put(shapes, label, *place[2:])
        put(shapes, date, *place[:2])
    document = read_deck(deck)
    assert (outline(document), document.unclear) == ([*DATES, "All at noon."], ())


def test_labels_beside_their_values_are_read_across(deck):
    slide_of(deck, ("Essay", 30, 100), ("40%", 250, 100), ("Exam", 30, 140), ("60%", 250, 140))
    slide_of(deck, ("Room:", 30, 100), ("Great Hall", 250, 100), ("Bring:", 30, 140), ("A pencil", 250, 140))
    assert outline(read_deck(deck)) == [
        "row: Essay | 40%",
        "row: Exam | 60%",
        "Room:",
        "Great Hall",
        "Bring:",
        "A pencil",
    ]


def test_a_grid_that_could_be_read_either_way_is_unclear(deck):
    slide_of(deck, ("Acid", 30, 100), ("Sour", 350, 100), ("Base", 30, 140), ("Bitter", 350, 140))
    assert read_deck(deck).unclear == UNCLEAR


def test_a_flow_chart_is_unclear(deck):
    shapes = slide_of(deck, ("Late?", 250, 50), ("Ask", 30, 200), ("Submit", 470, 200), ("Done", 250, 400))
    for ends in ((300, 80, 100, 200), (400, 80, 550, 200), (550, 230, 400, 400)):
        line(shapes, *ends)
    assert read_deck(deck).unclear == UNCLEAR


def test_the_labels_of_a_diagram_are_kept_out_of_code(deck):
    shapes = slide_of(deck, ("This doubles a number.", 30, 40, 600))
    put(shapes, "parameter", 200, 90, font="Consolas")
    put(shapes, "def twice(n):\n    return 2 * n", 30, 150, 400, 80, font="Consolas")
    line(shapes, 220, 120, 150, 150)
    assert outline(read_deck(deck))[1:] == ["code: def twice(n):\n    return 2 * n", "parameter"]


def test_covered_text_is_withheld_and_what_is_typed_over_it_is_read(deck):
    cover(slide_of(deck, ("Exam on 2 May", 30, 100)), 28, 98, 205, 35).text = "Exam on 9 May"
    document = read_deck(deck)
    assert (document.text, document.withheld, document.unclear) == ("Exam on 9 May", ("covered text on slide 1",), ())


@pytest.mark.parametrize("box", [(30, 127, 400, 22), (150, 127, 40, 22)], ids=["line", "word"])
def test_a_paragraph_under_a_shape_is_withheld_and_staff_are_warned(deck, box):
    cover(slide_of(deck, ("What is 6 × 7?\nThe answer is 42.", 30, 100, 400, 200)), *box)
    document = read_deck(deck)
    assert (document.text, document.unclear) == ("What is 6 × 7?", UNCLEAR)


def test_a_row_with_a_covered_cell_is_withheld(deck):
    slide = add_slide(deck)
    add_slide_table(slide, [["Sum", "Answer"], ["2 + 2", "4"], ["6 × 7", "42"]])
    cover(slide.shapes, 200, 53, 190, 26)
    assert [text for _, text in rows(read_deck(deck))] == ["2 + 2 | 4"]


def test_a_shape_behind_the_text_or_without_a_fill_hides_nothing(deck):
    shapes = slide_of(deck)
    cover(shapes, 20, 90, 300, 60)
    put(shapes, "Exam on 2 May", 30, 100)
    cover(shapes, 20, 90, 300, 60).fill.background()
    document = read_deck(deck)
    assert (document.text, document.withheld, document.unclear) == ("Exam on 2 May", (), ())


def test_a_line_drawn_through_text_is_unclear(deck):
    line(slide_of(deck, ("Exam on 2 May", 30, 100)), 30, 115, 170, 115)
    assert read_deck(deck).unclear == UNCLEAR


def test_struck_out_text_is_withheld(deck):
    box = put(slide_of(deck), "Exam on 2 May\nExam on 9 May", 30, 100)
    box.text_frame.paragraphs[0].runs[0].font._element.set("strike", "sngStrike")
    assert read_deck(deck).text == "Exam on 9 May"


def test_speaker_notes_stand_under_no_column_heading(deck):
    slide_of(
        deck, ("Bring", 30, 100), ("Boots\nLunch", 30, 140), ("Leave at home", 350, 100), ("Dogs\nDrones", 350, 140)
    )
    deck.slides[0].notes_slide.notes_text_frame.text = "Mention water."
    assert outline(read_deck(deck, include_notes=True)) == ["Mention water.", *COLUMNS]


def test_a_date_in_words_keeps_its_place_in_a_timeline(deck):
    pairs = {30: ("2 May", "Proposal"), 250: ("9 May", "Draft"), 470: ("TBA", "Viva")}
    slide_of(deck, *((text, x, 200 + 60 * row) for x, pair in pairs.items() for row, text in enumerate(pair)))
    assert outline(read_deck(deck)) == ["row: 2 May | Proposal", "row: 9 May | Draft", "row: TBA | Viva"]


def test_headings_beside_their_items(deck):
    headings = ("Bring", 30, 100, 150, 90, True), ("Leave at home", 30, 300, 150, 90, True)
    slide_of(deck, *headings, ("Boots\nLunch", 250, 100, 200, 90), ("Dogs\nDrones", 250, 300, 200, 90))
    assert outline(read_deck(deck)) == COLUMNS


def test_a_heading_that_is_level_with_none_of_its_items_is_unclear(deck):
    slide_of(deck, ("Dogs\nDrones", 250, 100, 200, 50), ("Leave at home", 30, 160, 150, 30, True))
    assert read_deck(deck).unclear == UNCLEAR


def test_a_bullet_heads_those_that_are_indented_below_it(deck):
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Two Content"))
    for box, text in zip(
        list(slide.placeholders)[1:], ["Bring\nBoots\nLunch", "Leave at home\nDogs\nDrones"], strict=True
    ):
        box.text = text
        for paragraph in box.text_frame.paragraphs[1:]:
            paragraph.level = 1
    assert outline(read_deck(deck)) == COLUMNS


def test_a_table_made_of_text_boxes_is_unclear(deck):
    cells = [("Quiz", "Final"), ("Short", "Long"), ("Open", "Closed"), ("10%", "50%")]
    slide_of(deck, *((text, 30 + 300 * x, 100 + 50 * y) for y, row in enumerate(cells) for x, text in enumerate(row)))
    assert read_deck(deck).unclear == UNCLEAR
