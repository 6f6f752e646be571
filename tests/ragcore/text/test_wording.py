"""Terms for search, and when two questions count as one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore import estimate_tokens, terms
from ragcore.text.question_keys import normalised, same_meaning

seeded = settings(derandomize=True, max_examples=200, deadline=None)
WORDS = ["when", "lab", "2", "3", "not", "c++", "c#", "c", "before", "after", "시험", "과제", "x^2", "-1", "1", "été"]
questions = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("Is C++ or C# O(n^2)?", "en", ["c++", "c#", "o(n^2)"]),
        ("The exams aren't graded", "en", ["exam", "not", "grade"]),
        ("Fri, Oct. 15th", "en", terms("Friday October 15", "en")),
        ("시험은", "ko", ["시", "험", "시험", "험은"]),
        ("सोमवार", "en", ["सोमवार"]),
    ],
)
def test_terms(text, language, expected):
    assert set(expected) <= set(terms(text, language))


def test_tokens_are_estimated_by_script():
    assert (estimate_tokens("abcdefgh"), estimate_tokens("期末考试")) == (2, 2)


@seeded
@given(questions, st.sampled_from(["", "?", " ?", ".", "？"]), st.sampled_from([" ", "  ", "\t"]))
def test_case_spacing_and_the_closing_mark_do_not_change_the_key(words, mark, space):
    assert normalised(space.join(words).upper() + mark) == normalised(" ".join(words))


@seeded
@given(questions, questions)
def test_any_other_difference_changes_the_key_and_the_meaning(one, other):
    first, second = " ".join(one), " ".join(other)
    assert (normalised(first) == normalised(second)) == same_meaning(first, second, "en") == (one == other)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("What's the late policy?", "Can you tell me what the late policy is, please", True),
        ("In week 2, how does binary search work?", "How does a binary search work in week 2?", True),
        ("Convert Celsius to Fahrenheit", "Convert Fahrenheit to Celsius", False),
        ("Is it due before Friday?", "Is it due after Friday?", False),
        ("When does group A meet?", "When does the group meet?", False),
        ("What is 5!", "What is 5?", False),
        ("Can I use notes?", "Must I use notes?", False),
    ],
)
def test_rewordings(one, other, same):
    assert same_meaning(one, other, "en") is same
