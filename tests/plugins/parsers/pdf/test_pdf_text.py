import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Preformatted

from tests.plugins.parsers.pdf.making import PROSE, drawn, flowed, outline, page_of, paragraph, write

LEFT = [
    "The \ufb01rst assignment covers the main re-",
    "sults of the term, and its dif\ufb01culty is high",
    "enough that you should start with the well-",
    "known examples from the book before you",
]
RIGHT = [
    "try the harder ones that are listed under",
    "the \ufb02ow chart, whose results are also dis-",
    "cussed in the second lecture of each week",
    "in the main hall.",
]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_with_running_headers_ligatures_and_hyphens(read, line_by_line):
    def page(canvas):
        write(canvas, ["Biology 101, Spring term"], y=810, size=9)
        write(canvas, [f"Page {canvas.getPageNumber()} of 3"], x=280, y=30, size=9)
        pieces = [(x, index, line) for x, lines in ((60, LEFT), (320, RIGHT)) for index, line in enumerate(lines)]
        for x, index, line in sorted(pieces, key=lambda piece: piece[line_by_line]):
            write(canvas, [line], x, 700 - 13 * index, "Vera", 10)

    expected = (
        "The first assignment covers the main results of the term, and its difficulty is high enough that you should "
        "start with the well-known examples from the book before you try the harder ones that are listed under the "
        "flow chart, whose results are also discussed in the second lecture of each week in the main hall."
    )
    blocks = [(block.locator.page, block.text) for block in read(drawn(page, page, page)).blocks]
    assert blocks == [(1, "Biology 101, Spring term"), *((number, expected) for number in (1, 2, 3))]


def test_a_running_header_is_kept_once_unless_the_text_says_it_too(read):
    def page(canvas):
        write(canvas, ["CELL BIOLOGY"], y=810, size=9)
        write(canvas, [f"Questions go to room B-12 | Page {canvas.getPageNumber()}"], y=30, size=9)
        write(canvas, ["Cell biology has a lab each week."], y=600)

    assert read(drawn(page, page)).text.split("\n\n") == [
        "Questions go to room B-12",
        *["Cell biology has a lab each week."] * 2,
    ]


def test_headings_lists_and_code(read):
    code = "def factorial(n):\n    # base case\n    if n == 0:\n        return 1\n\n    return n * factorial(n - 1)"
    document = read(
        flowed(
            paragraph("Algorithms", "Title"),
            paragraph("Extensions", "Heading2"),
            paragraph(PROSE),
            paragraph("Bring a pencil", "Bullet", bulletText="•"),
            paragraph(PROSE, "Bullet", bulletText="•"),
            paragraph("Recursion", "Heading2"),
            Preformatted(code, getSampleStyleSheet()["Code"]),
        )
    )
    assert outline(document) == [
        ("heading", "Algorithms"),
        ("heading", "Extensions"),
        ("paragraph", PROSE),
        ("list-item", "- Bring a pencil"),
        ("list-item", f"- {PROSE}"),
        ("heading", "Recursion"),
        ("code", code),
    ]
    assert [block.level for block in document.blocks if block.level] == [1, 2, 2]


def test_a_long_heading_is_not_joined_to_the_date_below_it(read):
    title = "Session 4: Selecting, Defining and Collecting Data and Measures"

    def page(canvas):
        write(canvas, [title], font="Helvetica-Bold")
        write(canvas, ["February 28"], y=686)
        write(canvas, [PROSE[:96], PROSE[96:]], y=650)

    assert outline(read(drawn(page)))[:2] == [("heading", title), ("paragraph", "February 28")]


def test_a_sentence_that_a_page_end_breaks_is_finished_on_its_page(read):
    first = page_of("Work that is handed in after the deadline loses a tenth of its", y=200)
    second = page_of("marks for each day. Exams cannot be taken late.")
    assert [(block.locator.page, block.text) for block in read(drawn(first, second)).blocks] == [
        (1, "Work that is handed in after the deadline loses a tenth of its marks for each day."),
        (2, "Exams cannot be taken late."),
    ]


def test_headings_that_count_with_the_pages_are_no_running_header(read):
    def page(canvas):
        write(canvas, [f"Week {canvas.getPageNumber()}"], y=770, font="Helvetica-Bold", size=16)
        write(canvas, ["Read the chapter before the lecture."], y=600)

    headings = [text for kind, text in outline(read(drawn(page, page, page))) if kind == "heading"]
    assert headings == ["Week 1", "Week 2", "Week 3"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("A litre is 10<super size=7>3</super> millilitres.", "A litre is 10^3 millilitres."),
        ("You need a C<super size=7>-</super> by May 3<super size=7>rd</super>.", "You need a C- by May 3rd."),
        ("The exam is on <strike>May 3</strike> May 5.", "The exam is on [crossed out] May 5."),
        ("https://example.edu/one<br/>https://example.edu/two", "https://example.edu/one https://example.edu/two"),
    ],
)
def test_marks_that_change_the_meaning(read, markup, text):
    assert read(flowed(paragraph(markup))).text.split() == text.split()


def test_each_slide_is_headed_by_its_title(read):
    def slide(title, point):
        def draw(canvas):
            write(canvas, [title], y=330, size=36)
            write(canvas, [f"• {point}"], y=240, size=24)

        return draw

    document = read(drawn(slide("Loops", "Repeat steps"), slide("Functions", "Name steps"), pagesize=(720, 405)))
    assert document.text == "Loops\n\n- Repeat steps\n\nFunctions\n\n- Name steps"
    assert [(block.level, block.locator.page) for block in document.blocks] == [(1, 1), (0, 1), (1, 2), (0, 2)]


def test_a_page_on_its_side(read):
    def page(canvas):
        canvas.rotate(90)
        write(canvas, ["The exam is on Monday.", "Bring a pencil."], y=-100)

    assert read(drawn(page)).text == "The exam is on Monday.\nBring a pencil."
