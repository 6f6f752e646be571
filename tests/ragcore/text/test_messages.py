import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore.text.english.follow_ups import spelt_out
from ragcore.text.english.messages import questions_in
from ragcore.text.english.requests_for_more import Wish, wish_of

PYTHON = """my code broke
Traceback (most recent call last):
  File "main.py", line 4, in <module>
    raise ValueError(total)
IndexError: list index out of range
any idea?"""
JAVA = 'Exception in thread "main" java.lang.NullPointerException\n\tat Shop.total(Shop.java:12)'
EMAIL = (
    "Dear Prof. Lee,\n\nI hope you are well. My name is Kim and I sit in the Monday section. {}\n\nBest regards,\nKim"
)


@pytest.mark.parametrize(
    ("message", "questions"),
    [
        ("when is the quiz and where are office hours", ["when is the quiz?", "where are office hours?"]),
        ("Hi! Is there a curve? Also, can I use notes? Thanks", ["Is there a curve?", "can I use notes?"]),
        ("When is the essay due and how much is it worth?", ["When is the essay due?", "How much is the essay worth?"]),
        (PYTHON, ["What does IndexError: list index out of range mean?"]),
        (JAVA, ["What does NullPointerException mean?"]),
        ("list.c:9:3: error: expected ';' before 'return'", ["What does error: expected ';' before 'return' mean?"]),
        (
            EMAIL.format("I was wondering if you could tell me when the lab report is due."),
            ["when the lab report is due?"],
        ),
        (EMAIL.format("I want to bring a calculator. Is that OK?"), ["I want to bring a calculator. Is that OK?"]),
    ],
)
def test_the_questions_of_a_message_are_found(message, questions):
    assert questions_in(message) == questions


@pytest.mark.parametrize(
    "message",
    [
        "when and where is the final",
        "What is the difference between a stack and a queue?",
        "hi, i was sick on monday and missed the quiz. can i make it up?",
        "is there a final? if so when",
        "what to read and what to bring",
        "What does KeyError: 'name' mean?",
        "Write a function that sorts a list. What is its cost? Is it stable?",
    ],
)
def test_an_ordinary_question_is_not_cut_about(message):
    assert questions_in(message) == []


@pytest.mark.parametrize(
    ("message", "wish"),
    [
        ("show me the code", Wish.CODE),
        ("can u give an example", Wish.EXAMPLE),
        ("another example pls", Wish.EXAMPLE),
        ("i still dont get it", Wish.MORE),
        ("Sorry, I don't really understand.", Wish.MORE),
        ("Could you explain that in simpler terms?", Wish.MORE),
        ("show me the code for merge sort", None),
        ("i dont get heaps", None),
        ("ok got it", None),
        ("ok but whats the exact command", Wish.CODE),
        ("gimme an exmaple plsss", Wish.EXAMPLE),
        ("still not rly getting it tbh", Wish.MORE),
        ("i see no way to go on", None),
    ],
)
def test_a_request_for_more_names_no_subject(message, wish):
    assert wish_of(message) is wish


@pytest.mark.parametrize(
    ("earlier", "resolved"),
    [
        ("When are the quizzes?", "When is the second quiz?"),
        ("when is hw1 due", "when is hw2 due"),
        ("What are the three laws of motion?", "What is the second law of motion?"),
        ("When is the first quiz?", "When is the second quiz?"),
        ("When is lab 1 due?", "When is lab 2 due?"),
    ],
)
def test_the_second_of_a_series_is_asked_the_same(earlier, resolved):
    assert spelt_out("and the second?", [earlier]) == resolved


PIECES = ["Dear", "hi", "Dr.", "when is", "and", "also", "?", ".", "\n", "thanks", "wondering", "it", "lab", "x " * 20]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_no_question_that_is_found_is_blank(message):
    assert all(question.strip("? ") for question in questions_in(message))
