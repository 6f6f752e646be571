import pytest

from tests.plugins.parsers.builders import cell, notebook
from tests.plugins.parsers.parsing import outline, read

TASK = cell("markdown", "# Task\nAdd them.")


def test_cells_are_located_and_outputs_withheld():
    code = cell("code", "# base case\nif n:\n    f()") | {"outputs": [{"output_type": "stream", "text": "42"}]}
    document = read("lab.ipynb", notebook(TASK, code))
    assert outline(document) == ["# Task", "Add them.", "code: # base case\nif n:\n    f()"]
    assert [block.locator.cell for block in document.blocks] == [1, 1, 2]
    assert document.withheld == ("cell outputs",)


@pytest.mark.parametrize(
    ("secret", "reason"),
    [
        (cell("code", "x = 42", tags=["solution"]), "solution"),
        (cell("markdown", "It is 42.", tags=["Answer"]), "solution"),
        (cell("code", "x = 42", nbgrader={"solution": True}), "solution"),
        (cell("code", "#@title Solution\nx = 42"), "solution"),
        (cell("code", "x = 42", tags=["remove-cell"]), "hidden"),
        (cell("code", "x = 42", jupyter={"source_hidden": True}), "hidden"),
        (cell("markdown", "Say 42.", slideshow={"slide_type": "notes"}), "speaker notes"),
    ],
)
def test_cells_for_staff_are_withheld(secret, reason):
    document = read("lab.ipynb", notebook(TASK, secret))
    assert (document.text, document.withheld) == ("Task\n\nAdd them.", (f"cell 2 ({reason})",))


def test_only_the_marked_region_of_a_cell_is_withheld():
    code = cell(
        "code", "def f():\n    ### BEGIN SOLUTION\n    return 42\n    ### END SOLUTION", nbgrader={"solution": True}
    )
    document = read("lab.ipynb", notebook(code))
    assert (document.text, document.withheld) == ("def f():", ("part of cell 1 (solution)",))


def test_a_region_can_span_cells():
    cells = [cell("raw", "# BEGIN SOLUTION"), cell("code", "x = 42"), cell("raw", "# END SOLUTION"), TASK]
    assert read("lab.ipynb", notebook(*cells)).text == "Task\n\nAdd them."
