"""The small courses that the contracts ask about: each a mapping from a material's name to its text."""

from collections.abc import Mapping

Materials = Mapping[str, str]

EXAM = "The midterm exam is on 14 October in room 204. It covers the first six weeks."
COURSE = {
    "grading": "Homework counts for 40% of the grade. Late work loses 10% a day.",
    "search": "Binary search halves a sorted list at each step. It takes O(log n) comparisons.",
    "exam": EXAM,
    "sorting": "Merge sort splits a list in two, sorts each half and merges them.",
    "lists": "A linked list is a chain of nodes. Each node points to the next node in the list.",
    "office": "Office hours are on Tuesday afternoons in room 310.",
}
ONE_PASSAGE = {"exam": EXAM}
NON_LATIN = {
    "hindi": "पुस्तकालय रविवार को बंद रहता है।",
    "korean": "중간 시험은 월요일입니다.",
    "chinese": "作业必须在星期五之前提交。",
    "russian": "Лекции проходят в главном здании.",
}
HIDDEN = {"answer-key": "The midterm exam answers are in room Z91. The midterm exam is easy."}

CLEAR = "When is the midterm exam?"
VAGUE = "What about that?"
OFF_TOPIC = "Who won the football championship in Brazil?"
QUESTIONS = [CLEAR, VAGUE, OFF_TOPIC, "How does binary search work on a sorted list?", "Is C++ O(n^2)? {x} <b> 100%"]
NON_LATIN_QUESTIONS = {
    "hindi": "पुस्तकालय कब बंद रहता है?",
    "korean": "중간 시험은 언제입니까?",
    "chinese": "作业什么时候提交？",
    "russian": "Где проходят лекции?",
}
