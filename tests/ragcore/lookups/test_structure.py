import pytest

BOOK = """# Chapter 1: Values

## Names

A variable is a name that refers to a value in the computer's memory.

## Exercises

1. Print your name.
2. Swap two variables.
3. Add two numbers.

# Chapter 2: Errors

## Tracebacks

A traceback lists the calls that were running when an error was raised.

## Catching errors with try and except

The except block runs only if the code in the try block raises an error.

## Exercises

1. Divide by zero on purpose.
2. Read a traceback aloud.
3. Mend this program. It should not crash:

```python
int("ten")
```

4. Raise an error of your own.
"""
FILES = {
    "book.md": BOOK,
    "ch03.md": "# Files\n\nA file keeps data after the program that wrote it has ended.\n\n"
    "## Exercise 3.1: Copying\n\nCopy a file line by line.\n\nSolution: use two handles.",
    "homework-4.md": "# Loops\n\n1. Count to ten.\n2. Count back down.",
}


@pytest.mark.parametrize(
    ("question", "shown", "left_out"),
    [
        ("what is exercise 3 in chapter 2", ["Mend this", 'int("ten")'], ["Add two", "Raise an", "aloud"]),
        ("Chapter one, problem 3?", ["Add two"], ["Mend this", "Errors"]),
        ("show me ex 2.2", ["aloud"], ["Swap"]),
        ("what does exercise 1 of ch 3 ask", ["Copy a file"], ["two handles"]),
        ("question 2 of hw4", ["Count back"], ["Count to ten"]),
        ("which chapter covers try and except", ["In Chapter 2: Errors", "The except block"], ["Chapter 1"]),
        ("What chapter are files in?", ["In chapter 3:", "A file keeps"], ["Chapter 2"]),
        ("summarize chapter 2", ["Tracebacks", "A traceback lists", "The except block"], ["variable", "Divide"]),
        ("can you give me an overview of ch. 3 please", ["A file keeps data"], ["traceback"]),
    ],
)
def test_answers_from_structure(course_of, ask, question, shown, left_out):
    answer = ask(course_of(FILES), question)
    assert answer["looked_up"] and [text for text in shown + left_out if text in answer["answer"]] == shown


def test_numbered_files_make_a_chapter(course_of, ask):
    files = {
        "02-01-atoms.md": "# Atoms\n\nAn atom is the smallest unit of an element that keeps its properties.",
        "02-02-water.md": "# Water\n\nWater molecules are polar, and so they form hydrogen bonds.",
        "03-01-cells.md": "# Cells\n\nEvery living thing is made of one cell or of many cells.",
    }
    cited = ask(course_of(files), "summarise chapter 2")["citations"]
    assert list(dict.fromkeys(one["material"] for one in cited)) == ["02-01-atoms.md", "02-02-water.md"]


def test_a_section_ends_with_its_chapter(course_of, ask):
    atoms = "An atom is the smallest unit of an element that keeps its properties. " * 4
    course = course_of({"book.md": f"# Matter\n\n## 1.1 Atoms\n\n{atoms}\n\n# Life\n\nAll life is made of cells."})
    text = ask(course, "section 1.1 summary")["answer"]
    assert "An atom" in text and "Life" not in text


def test_what_is_missing_unclear_hidden_or_filtered_out_is_left_to_the_search(course_of, ask):
    course = course_of({"book.md": BOOK}, hidden={"ch03.md": FILES["ch03.md"]})
    unsettled = ("exercise 9 in chapter 2", "what is exercise 3", "which chapter covers decorators")
    for question in (*unsettled, "summarize chapter 3", "exercise 3.1", "which chapter covers files"):
        assert not ask(course, question)["looked_up"], question
    for question in ("summarize chapter 2", "exercise 3 in chapter 2", "which chapter covers tracebacks"):
        assert not ask(course, question, filters={"week": 1})["citations"], question


def test_an_exercise_sheets_heading_is_not_the_chapter(course_of, ask):
    course = course_of(
        {
            "05-cells.md": "# Cells\n\nEvery living thing is made of one cell or of many cells.",
            "sheet.md": "# Sheet\n\n## Chapter 5\n\nExercise 5.1. Draw a leaf as it looks under the microscope.",
        }
    )
    assert {one["material"] for one in ask(course, "summarize chapter 5")["citations"]} == {"05-cells.md"}
    assert "Draw a leaf" in ask(course, "exercise 1 in chapter 5")["answer"]
