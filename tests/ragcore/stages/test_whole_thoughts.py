"""An answer finishes its thought, and its confidence comes from its evidence alone."""

import pytest

EXAM = "The midterm exam is on 14 October in room 204."
KIT = ["safety goggles", "a lab coat", "closed shoes", "a bound notebook", "a calculator", "a marker pen"]


@pytest.mark.parametrize("filler", ["", ", as the department's safety officer has laid down for every practical " * 2])
def test_a_list_comes_with_all_its_items_even_across_passages(course_of, filler):
    items = "\n".join(f"- {item}{filler}" for item in KIT)
    course = course_of({"lab.md": f"# Labs\n\nYou must bring these things to every lab:\n\n{items}\n"})
    answer = course.ask("what do i need to bring to lab")["answer"]
    assert [item for item in KIT if item not in answer] == []


def test_a_lead_in_at_the_end_of_a_passage_brings_its_code(course_of):
    story = " ".join(f"Version {n} of the tool changed how colours are shown in the terminal." for n in range(9))
    code = "\n".join(f"    run_step_{n}(settings, verbose=True)" for n in range(14))
    text = f"{story} To start the simulation, call this function:\n\n```python\ndef start(settings):\n{code}\n```\n"
    answer = course_of({"notes.md": text}).ask("How do I start the simulation?", explain=True)
    assert len(answer["ranked"]) > 1
    assert "call this function:" in answer["answer"] and "run_step_13" in answer["answer"]


@pytest.mark.parametrize("question", ["show me factorial with code", "How do I write factorial in Python?"])
def test_asking_for_code_gets_the_code(cs101, question):
    assert "def factorial(n):" in cs101.ask(question)["answer"]


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Students may miss 3 classes without penalty.", "What if I miss 2 classes?"),
        ("Quiz attempts are unlimited.", "How many attempts do I get on a quiz?"),
    ],
)
def test_no_rule_vetoes_an_answer(course_of, text, question):
    assert course_of({"rules.md": text}).ask(question)["answer"] == text


@pytest.mark.parametrize("question", ["When is Homework 4 due?", "when is hw 4 due"])
def test_a_numbered_thing_gets_its_own_row_and_the_column_names(cs101, question):
    header, row = cs101.ask(question)["answer"].split(" […] ")
    assert header == "Week | Starts | Topic | Due" and row.endswith("Homework 4, October 23")


def test_neither_a_large_course_nor_agreeing_materials_lower_the_confidence(course_of):
    unrelated = {f"{n}.md": f"Poem {n} of the anthology describes a river in winter." for n in range(60)}
    agreeing = {"slides.md": "Midterm: 14 October, room 204.", "faq.md": "We hold the midterm on 14 October."}
    alone, *others = (
        course_of({"exam.md": EXAM} | more).ask("when is the midterm")["confidence"]
        for more in ({}, unrelated, agreeing)
    )
    assert alone > 0.8 and min(others) >= alone - 0.03
