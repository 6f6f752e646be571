import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ragcore.text.english.follow_ups import spelt_out

FOLLOW_UPS = [
    ("How long should the essay be?", "When is it due?", "When is the essay due?"),
    ("Tell me about the lab", "when is it due", "When is the lab due"),
    ("What is the deadline for the group project?", "How much is it worth?", "How much is the group project worth?"),
    ("How many pages is the term paper?", "Can I submit it late?", "Can I submit the term paper late?"),
    ("When is homework 2 due?", "What happens if it is late?", "What happens if homework 2 is late?"),
    ("When is homework 2 due?", "Is there a penalty if it's late?", "Is there a penalty if homework 2 is late?"),
    ("How does binary search work?", "What is its running time?", "What is binary search's running time?"),
    ("What is the time complexity of merge sort?", "Is it stable?", "Is merge sort stable?"),
    ("What are linked lists?", "Why are they useful?", "Why are linked lists useful?"),
    ("What is the law of cosines?", "When do we use that?", "When do we use the law of cosines?"),
    ("Explain C++", "Who invented it?", "Who invented C++?"),
    ("Who is the instructor?", "What is her email?", "What is the instructor's email?"),
    ("Can I use a calculator in the midterm?", "Ok, and where is it?", "Where is the midterm?"),
    ("When is lab 2 due?", "What about lab 3?", "When is lab 3 due?"),
    ("What is due in week 2?", "And week 5?", "What is due in week 5?"),
    ("When is the midterm?", "And the final?", "When is the final?"),
    ("How fast is quicksort?", "What about in the worst case?", "How fast is quicksort in the worst case?"),
    ("When is the midterm?", "Where?", "Where is the midterm?"),
    ("Is merge sort stable?", "Why?", "Is merge sort stable? Why?"),
    ("What is recursion?", "Can you give an example?", "Can you give an example of recursion?"),
    ("What is recursion?", "Tell me more", "Tell me about recursion."),
    ("What should I write about in the essay?", "What's the deadline?", "What's the deadline of the essay?"),
]
NEW_TOPICS = [
    "When is the midterm?",
    "What is a heap and how does it work?",
    "If I miss the exam can I retake it?",
    "I lost my student card. Where do I replace it?",
    "Does merge sort need its own array?",
    "Is it possible to audit the course?",
    "Is it OK if I bring a laptop?",
    "How long does it take to sort a million items?",
    "What does it mean for a sort to be stable?",
    "Is there a textbook for this course?",
    "What is due this week?",
    "Which notes are the ones that cover sorting?",
    "How do I contact IT support?",
    "And who teaches the labs?",
    "What is the deadline for homework 3?",
    "Thanks! Where are office hours?",
]


@pytest.mark.parametrize(("earlier", "question", "resolved"), FOLLOW_UPS)
def test_a_follow_up_is_resolved(earlier, question, resolved):
    assert spelt_out(question, [earlier]) == resolved


@pytest.mark.parametrize("question", NEW_TOPICS)
def test_a_change_of_topic_is_left_alone(question):
    assert spelt_out(question, ["When is the essay due?"]) is None


def test_the_subject_lasts_while_it_is_named_and_then_changes():
    earlier = ["When is the midterm?", "Are phones allowed in the midterm?"]

    assert spelt_out("Where is it?", earlier) == "Where is the midterm?"
    assert spelt_out("Where is it?", [*earlier, "When is the lab?", "Why?"]) == "Where is the lab?"


WORDS = "and what about it the a 3 lab when is ? , . that in of 's \\1 ( é 시험 due to who"
texts = st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=8).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts, texts)
def test_any_words_give_a_question_or_nothing(earlier, question):
    assert spelt_out(question, [earlier]) != ""
