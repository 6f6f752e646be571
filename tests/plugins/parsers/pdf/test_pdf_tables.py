import pytest
from reportlab.platypus import PageBreak, Table

from tests.plugins.parsers.pdf.making import PROSE, drawn, flowed, outline, paragraph, rows, write

NAMES = ["Week", "Topic", "Due"]
LONG_TOPIC = "Graphs and their traversal, with Shortest Paths, Spanning Trees and Network Flows"
SCHEDULE = [[str(week), "Sorting" if week % 3 else LONG_TOPIC, f"Problem set {week}"] for week in range(1, 41)]
BOLD_HEADER = ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")
RULES = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "under each row": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "under the header": [("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")],
    "none": [],
}


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize(("align", "repeat_header"), [("TOP", 0), ("MIDDLE", 1), ("BOTTOM", 0)])
def test_each_row_of_a_long_schedule_has_its_column_names(read, rules, align, repeat_header):
    cells = [NAMES, *([week, paragraph(topic), due] for week, topic, due in SCHEDULE)]
    style = [BOLD_HEADER, ("VALIGN", (0, 0), (-1, -1), align), *RULES[rules]]
    document = read(flowed(Table(cells, [50, 220, 110], style=style, repeatRows=repeat_header), paragraph(PROSE)))
    assert rows(document) == [("Week | Topic | Due", " | ".join(row)) for row in SCHEDULE]
    assert document.blocks[39].locator.page == 2
    assert outline(document)[40:] == [("paragraph", PROSE)]


@pytest.mark.parametrize("rules", ["grid", "none"])
def test_a_first_row_of_data_is_not_taken_for_names(read, rules):
    table = Table([["Midterm", "30%"], ["Essay", "20%"], ["Final", "50%"]], [120, 60], style=RULES[rules])
    assert rows(read(flowed(table))) == [("", "Midterm | 30%"), ("", "Essay | 20%"), ("", "Final | 50%")]


@pytest.mark.parametrize("rules", RULES)
def test_values_stay_under_their_names_beside_empty_cells(read, rules):
    cells = [NAMES, ["1", "Sorting", ""], ["2", "", "Essay"], ["3", "", ""], ["4", "Graphs", "Quiz"]]
    document = read(flowed(Table(cells, [60, 120, 90], style=[BOLD_HEADER, *RULES[rules]])))
    assert document.text == "Week | Topic | Due\n1 | Sorting\n2 |  | Essay\n3\n4 | Graphs | Quiz"


def test_a_cell_that_spans_rows_stands_in_each(read):
    cells = [NAMES, ["1", "Sorting", "Quiz"], ["", "Searching", "Essay"]]
    document = read(flowed(Table(cells, style=[BOLD_HEADER, ("SPAN", (0, 1), (0, 2)), *RULES["grid"]])))
    assert [text for _, text in rows(document)] == ["1 | Sorting | Quiz", "1 | Searching | Essay"]


def test_uprights_in_the_header_alone(read):
    style = [BOLD_HEADER, ("GRID", (0, 0), (-1, 0), 0.5, "black"), *RULES["under each row"]]
    body = [row for row in SCHEDULE[:5] if row[1] == "Sorting"]
    document = read(flowed(Table([NAMES, *body], [60, 120, 90], style=style)))
    assert rows(document) == [("Week | Topic | Due", " | ".join(row)) for row in body]


def test_a_framed_paragraph_is_no_table(read):
    assert outline(read(flowed(Table([[paragraph(PROSE)]], style=RULES["grid"])))) == [("paragraph", PROSE)]


def test_a_row_that_a_page_end_cuts_keeps_its_first_cell(read):
    first = Table([NAMES, ["1", "Sorting", "Quiz"], ["2", "Graphs", "Essay"]], 90, style=[BOLD_HEADER, *RULES["grid"]])
    rest = Table([["", "Trees", "Lab report"], ["3", "Flows", "Exam"]], 90, style=RULES["grid"])
    assert rows(read(flowed(first, PageBreak(), rest)))[2:] == [
        ("Week | Topic | Due", "2 | Trees | Lab report"),
        ("Week | Topic | Due", "3 | Flows | Exam"),
    ]


def tables_on_two_pages(first, rest, rules, repeat_header):
    style = [("VALIGN", (0, 0), (-1, -1), "TOP"), *RULES[rules]]
    first, rest = ([[paragraph(cell) for cell in row] for row in part] for part in (first, rest))
    header = [["Task", "Rules", "Weight"]]
    return flowed(
        Table(header + first, [70, 220, 60], style=[BOLD_HEADER, *style]),
        PageBreak(),
        Table(header * repeat_header + rest, [70, 220, 60], style=[BOLD_HEADER] * repeat_header + style),
    )


@pytest.mark.parametrize("rules", ["grid", "under each row", "none"])
@pytest.mark.parametrize("repeat_header", [0, 1])
@pytest.mark.parametrize(("label", "rest"), [("", "mark of zero."), ("", "Fail grade."), ("report", "mark of zero.")])
def test_a_sentence_that_a_page_end_cuts_is_whole_in_its_row(read, rules, repeat_header, label, rest):
    first = [["Essay", "Two thousand words.", "20%"], ["Field", "Work that comes in late gets a", "30%"]]
    second = [[label, rest, ""], ["Poster", "One sheet.", "10%"], ["Exam", "Two hours.", "40%"]]
    document = read(tables_on_two_pages(first, second, rules, repeat_header))
    assert document.text.splitlines() == [
        "Task | Rules | Weight",
        "Essay | Two thousand words. | 20%",
        f"{f'Field {label}'.strip()} | Work that comes in late gets a {rest} | 30%",
        "Poster | One sheet. | 10%",
        "Exam | Two hours. | 40%",
    ]
    assert [block.locator.page for block in document.blocks] == [1, 1, 2, 2]


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("align", ["LEFT", "CENTER"])
def test_a_row_is_never_without_its_section(read, rules, align):
    sections = {"Undergraduate students": ("40%", "60%"), "Graduate students": ("25%", "75%")}
    cells, style = [["Task", "Due", "Weight"]], [BOLD_HEADER, *RULES[rules]]
    for name, (essay, exam) in sections.items():
        row = (0, len(cells)), (-1, len(cells))
        style += [("SPAN", *row), ("FONT", *row, "Helvetica-Bold"), ("ALIGN", *row, align)]
        cells += [[name, "", ""], ["Essay", "3 May", essay], ["Exam", "9 June", exam]]
    assert rows(read(flowed(Table(cells, 90, style=style)))) == [
        ("| Task | Due | Weight", f"{name} | {task} | {weight}")
        for name, weights in sections.items()
        for task, weight in zip(("Essay | 3 May", "Exam | 9 June"), weights, strict=True)
    ]


@pytest.mark.parametrize("rules", ["grid", "under each row", "none"])
def test_a_header_on_two_rows(read, rules):
    cells = [["Task", "Section A", "", "Section B", ""], ["", "Draft", "Final", "Draft", "Final"]]
    body = [["Essay", "3 May", "9 May", "4 May", "10 May"], ["Poster", "1 June", "7 June", "2 June", "8 June"]]
    spans = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0))]
    style = [("FONT", (0, 0), (-1, 1), "Helvetica-Bold"), ("ALIGN", (1, 0), (-1, -1), "CENTER"), *spans, *RULES[rules]]
    names = "Task | Section A Draft | Section A Final | Section B Draft | Section B Final"
    assert rows(read(flowed(Table(cells + body, 55, style=style)))) == [(names, " | ".join(row)) for row in body]


def test_a_wide_gap_in_one_cell_makes_no_column(read):
    weights = [("Attendance and taking part in class", "15%"), ("Essay", "45%"), ("Oral", "10%"), ("Exam", "30%")]

    def page(canvas):
        for y, (task, weight) in zip(range(700, 0, -14), weights, strict=False):
            write(canvas, [task], 72, y)
            if task == "Oral":
                write(canvas, ["and debate"], 130, y)
            write(canvas, [weight], 330, y)

    document = read(drawn(page))
    assert document.text.splitlines() == [" | ".join(row).replace("Oral", "Oral and debate") for row in weights]
    assert not document.unclear


@pytest.mark.parametrize(
    "style",
    [
        [("GRID", (0, 1), (-1, -1), 0.5, "black")],
        [("GRID", (0, 1), (-1, -1), 0.5, "black"), ("BOX", (0, 0), (-1, -1), 0.5, "black")],
        [("GRID", (0, 0), (-1, -1), 1, "white"), ("ROWBACKGROUNDS", (0, 1), (-1, -1), ["lavender", "beige"])],
        [],
    ],
    ids=["no rules of its own", "no uprights", "every row shaded", "no rules"],
)
def test_a_header_that_only_its_shade_marks(read, style):
    cells = [["Exam", "First sitting", "Second sitting"], ["Oral", "Hall", "Lab"], ["Written", "Gym", "Annex"]]
    shade = [("BACKGROUND", (0, 0), (-1, 0), "navy"), ("TEXTCOLOR", (0, 0), (-1, 0), "white")]
    assert rows(read(flowed(Table(cells, 110, style=shade + style)))) == [
        (" | ".join(cells[0]), " | ".join(row)) for row in cells[1:]
    ]


@pytest.mark.parametrize(("angle", "ruled"), [(90, True), (270, True), (90, False), (45, False)])
def test_turned_headers(read, angle, ruled):
    names, body = (
        ["Pocket calculator", "Formula sheet", "Textbook"],
        [["Quiz", "N", "N", "Y"], ["Final", "Y", "N", "N"]],
    )

    def page(canvas):
        write(canvas, ["Exam"], 72, 600, "Helvetica-Bold")
        for x, name in zip((150, 190, 230), names, strict=True):
            canvas.saveState()
            canvas.translate(x + 8 * (angle < 180), 600 if angle < 180 else 690)
            canvas.rotate(angle)
            canvas.drawString(0, 0, name)
            canvas.restoreState()
        for y, row in zip((580, 560), body, strict=True):
            for x, cell in zip((72, 150, 190, 230), row, strict=True):
                write(canvas, [cell], x, y)
        if ruled:
            canvas.grid([66, 135, 175, 215, 255], [700, 594, 574, 554])

    document = read(drawn(page))
    assert rows(document) == [(" | ".join(["Exam", *names]), " | ".join(row)) for row in body]
    assert bool(document.unclear) is not ruled


def test_slanted_names_above_a_grid_are_its_header(read):
    def page(canvas):
        for x, name in ((170, "Atlas"), (215, "Own notes")):
            canvas.saveState()
            canvas.translate(x, 625)
            canvas.rotate(45)
            write(canvas, [name], 0, 0)
            canvas.restoreState()
        for y, row in ((605, ("Quiz", "No", "Yes")), (585, ("Final", "Yes", "No"))):
            for x, text in zip((72, 160, 205), row, strict=True):
                write(canvas, [text], x, y)
        canvas.grid([66, 150, 195, 240], [619, 599, 579])

    assert rows(read(drawn(page))) == [("| Atlas | Own notes", row) for row in ("Quiz | No | Yes", "Final | Yes | No")]
