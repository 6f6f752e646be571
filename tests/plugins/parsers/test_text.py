import random
import re
import textwrap

import pytest

from tests.plugins.parsers.parsing import outline, read, rows

POLICY = (
    "Late work loses ten percent a day, and nothing is accepted after the solutions are posted. If you are ill, "
    "write to the course office before the deadline and we will agree on a new date with you. Extensions are not "
    "given for travel, for other courses or for lost files, so keep a copy of everything that you hand in."
)


def lines(text):
    return outline(read("notes.txt", text))


def test_headings_are_found_by_underline_capitals_and_place():
    text = f"Biology\n=======\n\nGRADING\n{POLICY}\nOffice Hours\n{POLICY}\nSection 2: Labs\nWear goggles."
    expected = ["# Biology", "## GRADING", POLICY, "## Office Hours", POLICY, "## Section 2: Labs", "Wear goggles."]
    assert lines(text) == expected


@pytest.mark.parametrize("fact", ["Exam: Monday", "Room 101", "No Late Work", "Attendance Is Required"])
def test_a_short_fact_is_no_heading(fact):
    assert lines(f"Welcome.\n\n{fact}\n\n{POLICY}")[1] == fact


@pytest.mark.parametrize("width", [50, 72, 100])
def test_wrapped_lines_are_joined(width):
    assert lines(textwrap.fill(POLICY, width) + "\n\n" + textwrap.fill(POLICY, width)) == [POLICY, POLICY]


def test_lines_that_stand_alone_stay_apart():
    contacts = ["Instructor: Dr. Okafor", "Office: Hall 2", "okafor@example.edu"]
    assert lines("\n".join(contacts)) == contacts


@pytest.mark.parametrize("rest", ["solutions are posted", "agree on a new date", "given for travel"])
def test_a_sentence_cut_by_a_page_break_is_whole(rest):
    cut = POLICY.index(rest)
    assert lines(f"{POLICY[:cut]}\n\n\f\n{POLICY[cut:]}") == [POLICY]


def test_lists_with_markers_hanging_or_on_lines_of_their_own():
    text = "* Bring a pen\n  and paper\n•\nArrive early.\n\n1) Read\n2) Write\nb.\nRevise."
    assert lines(text) == ["- Bring a pen and paper", "- Arrive early.", "1) Read", "2) Write", "b. Revise."]


def test_a_list_run_into_one_line_is_split():
    assert lines("-Essay due 3/20 -Report due 4/21") == ["- Essay due 3/20", "- Report due 4/21"]
    assert lines("• Authors -Vining and Day") == ["- Authors -Vining and Day"]


@pytest.mark.parametrize(
    "table",
    [
        "Item\tWeight\nMidterm\t30%\nFinal exam\t70%",
        "Item  Weight\nMidterm  30%\nFinal exam  70%",
        "+---+---+\n| Item | Weight |\n+===+===+\n| Midterm | 30% |\n| Final exam | 70% |\n+---+---+",
    ],
)
def test_tables(table):
    assert rows(read("notes.txt", table)) == [("Item | Weight", "Midterm | 30%"), ("Item | Weight", "Final exam | 70%")]


def test_a_header_with_an_empty_corner_lines_up_with_its_columns():
    found = rows(read("notes.txt", "Points  Date\nExam one  100  11 Oct\nExam two  150  4 Nov"))
    assert found[0] == ("| Points | Date", "Exam one | 100 | 11 Oct")


def test_a_row_with_cells_missing_is_not_given_names_that_may_be_wrong():
    found = rows(read("notes.txt", "Week  Topic  Due\n1  Cells  Lab 1\n2  Lab 2\n3  Genes  Lab 3"))
    assert found[1:] == [("", "2 | Lab 2"), ("Week | Topic | Due", "3 | Genes | Lab 3")]


def test_code_and_maths_keep_their_form():
    code, maths = "def f(n):\n    # base case\n    return 1", "$$\nF=ma \\tag{2}\n$$"
    assert lines(f"Try this:\n\n{code}\n\n{maths}") == ["Try this:", f"code: {code}", f"formula: {maths}"]


def test_dot_leaders_are_shortened():
    assert lines("Midterm ............ 30%") == ["Midterm … 30%"]


def test_source_code_keeps_each_function_whole():
    function = "def f():\n    x = 1\n\n    return x"
    assert outline(read("lab.py", f"# Setup\nimport os\n\n\n{function}\n")) == [
        "code: # Setup\nimport os",
        f"code: {function}",
    ]


def test_no_word_is_lost_or_moved():
    chance = random.Random(4)
    shapes = [
        "{} {}",
        "Week {}",
        "- {} {}",
        "{}  {}  {}",
        "{}\t{}",
        "    {} = {}",
        "1. {}",
        "{} | {}",
        "A{}:",
        "",
        "---",
    ]
    shapes += ["{} " * 14 + "and", "•", "```", "$$"]
    for _ in range(300):
        words = (f"w{number}" for number in range(10_000))
        chosen = chance.choices(shapes, k=12)
        text = "w\n" + "\n".join(shape.format(*(next(words) for _ in range(shape.count("{}")))) for shape in chosen)
        found = re.findall(r"w\d+", read("notes.txt", text).text)
        assert list(dict.fromkeys(found)) == re.findall(r"w\d+", text), text


def test_code_is_found_in_a_text_that_is_indented_throughout():
    prose = textwrap.indent(textwrap.fill(POLICY, 70), "   ")
    assert lines(f"{prose}\n\n      x = 1\n\n      y = f(x)\n\n{prose}") == [POLICY, "code: x = 1\n\ny = f(x)", POLICY]


def test_headings_stand_out_in_text_that_has_no_blank_lines():
    full = textwrap.fill(POLICY, 80)
    text = f"Room 12\nLATE WORK\n{full}\n——————\nOffice Hours\n{full}\n2\nCourse Books\n{full}"
    assert [line for line in lines(text) if line[0] == "#"] == ["## LATE WORK", "## Office Hours", "## Course Books"]


def test_the_letter_o_can_be_a_bullet():
    assert lines("Email rules:\no Be brief.\no Sign it.") == ["Email rules:", "- Be brief.", "- Sign it."]
