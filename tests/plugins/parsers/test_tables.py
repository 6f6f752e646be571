"""Section rows and headers of two rows, in every format that has tables."""

import pytest

from plugins.parsers.tables import table_blocks
from ragcore.index.chunking import Chunker
from tests.plugins.parsers.builders import schedules
from tests.plugins.parsers.parsing import read, rows

GRIDS = ["plan.docx", "plan.pptx", "plan.xlsx", "plan.csv", "plan.html", "plan.md", "plan.tex", "plan.odt", "plan.rtf"]


def grid(text):
    cells = [line.split("|") for line in text.split("; ")]
    return [row + [""] * (max(map(len, cells)) - len(row)) for row in cells]


def texts(table, **options):
    return [block.text for block in table_blocks(grid(table), **options)]


@pytest.mark.parametrize("name", GRIDS)
def test_each_row_carries_its_section(name):
    table = grid("Task|Weight|Due; Day class|; Report|30|2 June; Viva|70|9 June; Night class; Report|45|4 June")
    assert rows(read(name, schedules(table)[name])) == [
        ("| Task | Weight | Due", "Day class | Report | 30 | 2 June"),
        ("| Task | Weight | Due", "Day class | Viva | 70 | 9 June"),
        ("| Task | Weight | Due", "Night class | Report | 45 | 4 June"),
    ]


def test_the_section_reaches_every_passage_of_a_long_table():
    table = grid("Week|Topic|Due; Spring" + "".join(f"; {n}|Topic {n}|Lab {n}" for n in range(60)) + "; Fall; 1|A|B")
    passages = Chunker().passages(read("plan.docx", schedules(table)["plan.docx"]))
    [passage] = [passage for passage in passages if "Topic 50" in passage.text]
    assert "Spring | 50 | Topic 50" in passage.text


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Minors; Task|Weight; Lab|10%; Majors; Task|Weight; Lab|20%", ["Minors | Lab | 10%", "Majors | Lab | 20%"]),
        ("Minors; Lab|10%; Majors; Lab|20%", ["Minors | Lab | 10%", "Majors | Lab | 20%"]),
        ("Task|Weight; Lab|10%; Majors; Lab|20%", ["| Lab | 10%", "Majors | Lab | 20%"]),
        ("|Task|Weight; Minors; |Lab|10%; Majors; |Lab|20%", ["Minors | Lab | 10%", "Majors | Lab | 20%"]),
        ("Day|Topic; Week 1; Mon|Ice; Week 2; Tue|Rain", ["Week 1 | Mon | Ice", "Week 2 | Tue | Rain"]),
        ("Week|Topic; Fall; Unit 1; 1|Ice; Unit 2; 2|Rain", ["Fall, Unit 1 | 1 | Ice", "Fall, Unit 2 | 2 | Rain"]),
        (
            "Week|Topic; Unit 1; 1|Ice; Spring break; 2|Rain",
            ["Unit 1 | 1 | Ice", "| Spring break", "Unit 1 | 2 | Rain"],
        ),
        ("Week|Topic; Unit 1; 1|Ice; Unit 2; 2|Rain; Exam", ["Unit 1 | 1 | Ice", "Unit 2 | 2 | Rain", "| Exam"]),
    ],
)
def test_sections_however_they_are_laid_out(table, expected):
    assert texts(table, emphasised=[line.count("|") == 0 for line in table.split("; ")]) == expected


@pytest.mark.parametrize(
    "table",
    [
        "Week|Topic|Due; 1|Ice|Lab; Midterm exam; 3|Rain|Quiz",
        "Week|Topic|Due; Week 1; Week 2|Ice|Lab; Week 3; Week 4|Rain|Quiz",
        "Task|Weight; Attendance; Essay|40%; Quiz; Final|60%",
        "Week|Topic|Due; Bring boots to each trip.; 1|Ice|Lab; Winter recess; 2|Rain|Quiz",
    ],
)
def test_a_remark_or_an_unfilled_row_names_no_section(table):
    assert texts(table) == [line.replace("|", " | ") for line in table.split("; ")[1:]]


@pytest.mark.parametrize("name", GRIDS)
@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Task|Day||Night|; |Mid|Final|Mid|Final", "Task | Day Mid | Day Final | Night Mid | Night Final"),
        ("|Day|Day|Night|Night; Task|Mid|Final|Mid|Final", "Task | Day Mid | Day Final | Night Mid | Night Final"),
        ("Task|2030||2031|; |Mid|Final|Mid|Final", "Task | 2030 Mid | 2030 Final | 2031 Mid | 2031 Final"),
        ("Task|Room|Hours||Seats; ||From|To|", "Task | Room | Hours From | Hours To | Seats"),
    ],
)
def test_a_header_of_two_rows_names_each_column_once(name, header, columns):
    found = rows(read(name, schedules(grid(f"{header}; Lab|1|2|3|4"))[name]))
    assert found == [(columns, "Lab | 1 | 2 | 3 | 4")]
