import random

import pytest

from plugins.matchers.distinctions import contradicts, leaves_open
from training.matcher_pairs import read_lines

DIFFERENT = [
    ("When is lab 2 due?", "when is lab3 due"),
    ("When is lab two due?", "When is the third lab due?"),
    ("When is Exam I?", "when is exam ii"),
    ("Is Exam I cumulative?", "Is Exam II cumulative?"),
    ("Is lab 2, question 3 graded?", "Is lab 3, question 2 graded?"),
    ("How do I start problem 4b?", "How do I start problem 4c?"),
    ("What is in section 3.1?", "What is in section 3.2?"),
    ("When does group A present?", "When does group B present?"),
    ("when does section b meet", "when does section c meet"),
    ("What do I need for a B+?", "What do I need for a B-?"),
    ("Which notes are allowed?", "Which notes are not allowed?"),
    ("Which notes are allowed?", "which notes arent allowed"),
    ("What can I bring?", "What can't I bring?"),
    ("Can I pass with the final?", "Can I pass without the final?"),
    ("How many excused absences do I get?", "How many unexcused absences do I get?"),
    ("Can majors enrol?", "Can non-majors enrol?"),
    ("Can I submit before Friday?", "Can I submit after Friday?"),
    ("How do I convert Celsius to Fahrenheit?", "How do I convert Fahrenheit to Celsius?"),
    ("How do I convert Celsius to Fahrenheit?", "fahrenheit into celsius how"),
    ("How do I get from Celsius to Fahrenheit?", "fahrenheit to celsius"),
    ("Is quicksort faster than heapsort?", "is heapsort really faster than quicksort"),
    ("Does stress cause insomnia?", "Does insomnia cause stress?"),
    ("Is a square a rectangle?", "Is a rectangle a square?"),
    ("What is C++?", "What is C#?"),
    ("What is C++?", "What is C?"),
    ("What does == do?", "What does != do?"),
]
COMPATIBLE = [
    ("When is lab 2 due?", "whens the second lab due"),
    ("When is Exam II?", "when is exam 2"),
    ("When is Exam I?", "can i know when the first exam is"),
    ("Do I have to come to class?", "do i have 2 come to class"),
    ("Where is the office?", "i cant find it, where is the office"),
    ("What if I don't submit?", "what if i dont submit"),
    ("What is the difference between a list and a tuple?", "What is the difference between a tuple and a list?"),
    ("How do I convert Celsius to Fahrenheit?", "celsius into fahrenheit"),
    ("What is the date of the midterm?", "midterm date"),
]


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_small_difference_that_changes_the_question_is_seen(one, other):
    assert contradicts(one, other, "en") and contradicts(other, one, "en")


@pytest.mark.parametrize(("one", "other"), COMPATIBLE)
def test_another_wording_is_no_contradiction(one, other):
    assert not contradicts(one, other, "en") and not contradicts(other, one, "en")


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("es", "¿Qué apuntes se permiten?", "¿Qué apuntes no se permiten?"),
        ("zh", "第二次作业什么时候交？", "第三次作业什么时候交？"),
        ("ko", "과제 2는 언제까지인가요?", "과제 3은 언제까지인가요?"),
        ("de", "Wie rechne ich Celsius in Fahrenheit um?", "Wie rechne ich Fahrenheit in Celsius um?"),
    ],
)
def test_other_languages(language, one, other):
    assert contradicts(one, other, language)


def test_a_question_that_names_no_number_leaves_a_numbered_one_open():
    assert leaves_open("when is the lab due", "When is lab 2 due?")
    assert not leaves_open("when is the 2nd lab due", "When is lab 2 due?")
    assert not leaves_open("is there a curve", "Is there a curve in BIO 101?")


def test_nothing_contradicts_itself_and_the_order_never_matters():
    chance = random.Random(0)
    texts = [
        pair.question for name in ("english", "other-languages") for line in read_lines(name) for pair in line.pairs
    ]
    for _ in range(400):
        one, other, language = *chance.sample(texts, 2), chance.choice(["en", "mul"])
        assert not contradicts(one, one, language)
        assert contradicts(one, other, language) == contradicts(other, one, language)
