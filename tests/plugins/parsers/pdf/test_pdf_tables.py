import pytest
from reportlab.platypus import PageBreak, Table

from tests.plugins.parsers.pdf.making import PROSE, flowed, outline, paragraph, rows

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
