"""A quick check that the answers have not got worse. docs/quality.md has the full figures."""

from statistics import fmean

import pytest

from ragcore.values.answer import Status
from tests.support import sample
from training.question_sets import read_set
from training.search import IndexedCourse

# No model was trained on the sample course, and no weight fitted.
ORDINARY = {
    "When is Homework 4 due?": "October 23",
    "how much is the final worth?": "30%",
    "can i use chatgpt for hw": "AI assistant",
    "do i have to go to lecture": "not graded",
    "is there a curve": "not curved",
    "do i need to buy a book": "no required textbook",
    "hw 2 due date": "September 25",
    "what if i hand in my homework 2 days late": "loses 10%",
    "wheres the midterm": "Room 210",
    "can i bring a cheat sheet": "one handwritten sheet",
    "ta office hours": "Thursdays",
    "hi, i was sick and missed the exam, is there any way to take it later? thanks": "make-up exam",
    "What if I miss 2 labs?": "miss one lab",
    "what do i need for a B": "80% a B",
    "can i work with a friend on the hw": "discuss homework",
    "how many credits": "3 credits",
    "i think my hw was graded wrong": "regrade",
    "What is a base case?": "simple enough to answer directly",
    "whats the call stack": "record of function calls",
    "how fast is binary search": "log",
    "what does memoization mean": "emoization",
    "do i need a laptop": "Bring a laptop",
    "what are we doing in week 5": "Linked lists",
    "whats a linked list": "node",
}
NOT_COVERED = [
    "When is Homework 9 due?",
    "where do i park",
    "whats the profs email",
    "is there extra credit",
    "are lectures recorded",
    "What is a hash table?",
    "explain dijkstra",
    "how do i reset my password",
    "who won the world cup",
    "What is photosynthesis?",
]


def test_the_sample_course_answers_what_students_type(cs101):
    answers = {question: cs101.ask(question) for question in ORDINARY}
    missed = [
        q for q, answer in answers.items() if answer["status"] == "refused" or ORDINARY[q] not in answer["answer"]
    ]
    assert len(missed) <= 3 and not set(missed) & set(list(ORDINARY)[:3]), missed


def test_the_sample_course_refuses_what_it_does_not_cover(cs101):
    answered = [question for question in NOT_COVERED if cs101.ask(question)["status"] != "refused"]
    assert len(answered) <= 1, answered


@pytest.mark.parametrize(("name", "file", "courses"), [("syllabus", "typed", 3), ("lessons", "questions", 1)])
def test_a_slice_of_courses_that_were_never_trained_on(name, file, courses):
    questions = [q for q in read_set(sample(f"data/{name}"), name=file) if name != "lessons" or q.course == "history"]
    folders = sorted({question.folder for question in questions})[:courses]
    indexed = {folder: IndexedCourse(folder, "en", {}).configured() for folder in folders}
    replies = [(q.case, indexed[q.folder].answer(q.case.question).reply) for q in questions if q.folder in indexed]

    assert fmean(case.is_right(reply) for case, reply in replies if case.answerable) >= 0.68
    assert fmean(case.is_right(reply) for case, reply in replies if reply.status is not Status.REFUSED) >= 0.8
