"""CSV and workbooks give the same rows, however the sheet was laid out and saved."""

import csv

import pytest

from tests.plugins.parsers.builders import delimited, saved, workbook
from tests.plugins.parsers.parsing import outline, read, rows

GRID = [
    ["Week", "Topic", "Due"],
    ["1", "Cells, tissues; organs", ""],
    ["2", 'The "code"', "Lab 1"],
    ["3", "Genes", "Quiz"],
]
COLUMNS = "Week | Topic | Due"
ROWS = [(COLUMNS, "1 | Cells, tissues; organs"), (COLUMNS, '2 | The "code" | Lab 1'), (COLUMNS, "3 | Genes | Quiz")]
LAYOUTS = {
    "plain": GRID,
    "title": [["Biology plan"], [], *GRID],
    "padded title": [["Biology plan", "", ""], ["Spring term", "", ""], *GRID],
    "details above": [["Course", "Biology"], ["Term", "Spring"], [], *GRID],
    "empty rows": [[], GRID[0], ["", "", ""], GRID[1], [], GRID[2], [], [], GRID[3], []],
    "empty columns": [["", *row, "", ""] for row in GRID],
    "padded cells": [[f" {text} " for text in row] for row in GRID],
    "ruled": [GRID[0], ["---", "---", "---"], *GRID[1:]],
    "repeated header": [*GRID[:2], GRID[0], *GRID[2:]],
}
SAVERS = {
    "commas.csv": delimited,
    "semicolons.csv": lambda grid: delimited(grid, ";"),
    "tabs.tsv": lambda grid: delimited(grid, "\t"),
    "bars.csv": lambda grid: delimited(grid, "|"),
    "quoted.csv": lambda grid: delimited(grid, quoting=csv.QUOTE_ALL),
    "declared.csv": lambda grid: "sep=;\n" + delimited(grid, ";"),
    "book.xlsx": lambda grid: saved(workbook(grid)),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_rows_are_the_same(layout, name):
    assert rows(read(name, SAVERS[name](LAYOUTS[layout])))[-3:] == ROWS


def test_a_title_is_kept_and_each_row_is_located():
    document = read("plan.csv", delimited(LAYOUTS["title"]))
    assert outline(document)[0] == "Biology plan"
    assert [block.locator.cell for block in document.blocks] == ["A1", "A4", "A5", "A6"]


def test_decimal_commas_are_no_separators():
    assert rows(read("marks.csv", "Item;Weight\nQuiz;2,5\nLab;7,5\n"))[0] == ("Item | Weight", "Quiz | 2,5")


def test_a_first_row_of_values_is_no_header():
    assert rows(read("marks.csv", "Midterm,30%\nFinal,70%\n")) == [("", "Midterm | 30%"), ("", "Final | 70%")]


def test_a_second_table_has_its_own_column_names():
    grid = [*GRID, [], ["Grade", "Range"], ["A", "90-100"], ["B", "80-89"]]
    assert rows(read("plan.csv", delimited(grid)))[-1] == ("Grade | Range", "B | 80-89")


def test_names_of_column_groups_join_the_names_beneath():
    grid = [["Week", "Lecture", "", "Lab", ""], ["", "Day", "Room", "Day", "Room"], ["1", "Mon", "A1", "Tue", "B2"]]
    columns = "Week | Lecture Day | Lecture Room | Lab Day | Lab Room"
    assert rows(read("plan.csv", delimited(grid))) == [(columns, "1 | Mon | A1 | Tue | B2")]


def test_a_quote_that_is_never_closed_swallows_no_rows():
    assert len(rows(read("plan.csv", 'Week,Topic,Due\n1,"Cells,Lab 1\n2,Genes,Lab 2\n'))) == 2
