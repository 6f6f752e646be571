from datetime import date

import pytest

from ragcore.text.english.calendar_questions import calendar_question
from ragcore.text.english.dates import dates_in, writes_day_first
from ragcore.text.english.structure import structure_question

WEDNESDAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Due Sept. 4th at 5 pm", [(9, 4, 0)]),
        ("Tuesday the 8th of June, 2027", [(6, 8, 0)]),
        ("Quiz 1 March 5", [(3, 5, 0)]),
        ("Sep 1, 3 | Mar 15-19 | 3–7 May", [(9, 1, 2), (3, 15, 4), (5, 3, 4)]),
        ("Sep 28 – Oct 2", [(9, 28, 4)]),
        ("June 8, 9 am", [(6, 8, 0)]),
        ("W 10/8 sonnets, set 3 due 10/13", [(10, 8, 0), (10, 13, 0)]),
        ("2027-02-20", [(2, 20, 0)]),
        ("Part 2 may be late, and counts 1/3 of the mark", []),
        ("February 30, March 45, decimal 10, 13/13/13", []),
    ],
)
def test_dates_are_found_and_lookalikes_are_not(text, expected):
    assert [(one.day.month, one.day.day, one.more_days) for one in dates_in(text, day_first=False)] == expected


@pytest.mark.parametrize(
    ("lines", "order"), [(["3/4", "17/4"], True), (["3/4", "4/17"], False), (["3/4", "9 May"], True), (["3/4"], None)]
)
def test_a_materials_other_dates_give_the_order(lines, order):
    assert writes_day_first(lines) is order


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what's due next week", 15, 21),
        ("hey anything due tmrw??", 11, 11),
        ("What do I have to hand in this weekend?", 13, 14),
        ("is there a quiz on friday", 12, 12),
        ("any hw due next Friday", 19, 19),
        ("what did we cover last week", 1, 7),
        ("what do i need to do this week", 8, 14),
        ("what should i read for next week", 15, 21),
        ("deadlines this month", 1, 31),
        ("whats due in the next two weeks", 10, 24),
        ("what week are we in", 8, 14),
        ("today's topic?", 10, 10),
    ],
)
def test_periods(question, first, last):
    assert calendar_question(question, WEDNESDAY).period == (date(2027, 3, first), date(2027, 3, last))


@pytest.mark.parametrize(
    "question",
    [
        "I am away next week, can I take the quiz early?",
        "What is on the next exam?",
        "Where is the next exam?",
        "my essay is due tomorrow, how do I get an extension",
        "Do we have class on Mondays?",
        "When is homework 3 due?",
        "what does next() do",
        "How do I solve exercise 3 in chapter 2?",
        "Which chapters are on the final?",
        "summarize the late policy",
    ],
)
def test_other_questions_are_left_to_the_search(question):
    assert calendar_question(question, WEDNESDAY) is None and structure_question(question) is None
