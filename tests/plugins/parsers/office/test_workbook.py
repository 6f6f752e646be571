from datetime import date, time

import pytest
from openpyxl.comments import Comment
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import MAC_EPOCH

from tests.plugins.parsers.builders import saved, workbook
from tests.plugins.parsers.parsing import outline, read

GRID = [["Item", "Points", "Key"], ["Quiz", 10, "B"], ["Exam", 90, "C"]]


def test_each_sheet_is_a_heading_and_each_row_has_its_cell():
    book = workbook(GRID)
    book.create_sheet("Rooms")["C5"] = "Hall 2"
    document = read("plan.xlsx", saved(book))
    assert outline(document) == ["# Plan", "row: Quiz | 10 | B", "row: Exam | 90 | C", "# Rooms", "row: Hall 2"]
    assert [block.locator.cell for block in document.blocks] == [None, "A2", "A3", None, "C5"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.3, "0%", "30%"),
        (0.1 + 0.2, "General", "0.3"),
        (2.5, "0", "3"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-5, "0;(0)", "(5)"),
        (7, "000", "007"),
        (1.5, "# ?/?", "1 1/2"),
        (2.5, "# ?/4", "2 2/4"),
        (2.5, BUILTIN_FORMATS[44], "$2.50"),
        (12345, "0.00E+00", "1.23E+04"),
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (date(2024, 3, 5), "ddd d mmmm", "Tue 5 March"),
        (time(14, 5), "h:mm AM/PM", "2:05 PM"),
        (True, "General", "TRUE"),
    ],
)
def test_values_are_read_as_the_sheet_shows_them(value, code, shown):
    book = workbook([[value]])
    book.active["A1"].number_format = code
    assert read("plan.xlsx", saved(book)).blocks[-1].text == shown


def test_dates_of_the_1904_calendar():
    book = workbook([[date(2024, 3, 5)]])
    book.epoch = MAC_EPOCH
    assert read("plan.xlsx", saved(book)).blocks[-1].text == "2024-03-05"


def test_hidden_sheets_rows_columns_and_comments_are_withheld():
    book = workbook([*GRID, ["Secret", 1, "D"]])
    book.active.column_dimensions["C"].hidden = book.active.row_dimensions[4].hidden = True
    book.active["A2"].comment = Comment("Secret", "Staff")
    for state in ("hidden", "veryHidden"):
        sheet = book.create_sheet(state)
        sheet["A1"], sheet.sheet_state = "Secret", state
    document = read("plan.xlsx", saved(book))
    assert document.text == "Plan\n\nItem | Points\nQuiz | 10\nExam | 90"
    assert set(document.withheld) == {
        *("column C of sheet Plan (hidden)", "hidden rows of sheet Plan", "comments on sheet Plan"),
        *("sheet hidden (hidden)", "sheet veryHidden (hidden)"),
    }


def test_a_formula_that_was_never_calculated_is_reported():
    document = read("plan.xlsx", saved(workbook([*GRID, ["Total", "=B2+B3"]])))
    assert document.blocks[-1].text == "Total"
    assert "no saved result" in document.warnings[0]


def test_a_cell_merged_downwards_belongs_to_each_row():
    book = workbook([["Week", "Day", "Topic"], [1, "Mon", "Cells"], [None, "Wed", "Genes"]])
    book.active.merge_cells("A2:A3")
    assert read("plan.xlsx", saved(book)).blocks[-1].text == "1 | Wed | Genes"
