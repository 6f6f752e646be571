"""The words in which students ask about a course's running, against those in which syllabi put it. English only."""

import re
from collections.abc import Iterator

# Each line: how a question may put it, and the words that a syllabus may use instead.
_GLOSSARY = {
    r"pre-?req\w*|(before|prior to) (\w+ ){0,3}(tak|enrol|regist)\w+|prior (knowledge|experience|courses?)": (
        "prerequisite, pre-requisite"
    ),
    r"extra[ -]credit|bonus": "extra credit, bonus",
    r"objectives?|goals?|outcomes?|(i|we|students?) (\w+ ){0,3}(learn|gain|get out of)": "objectives, outcomes, goals",
    r"text ?books?|books?": "textbook, required text",
    r"(need|have) to (buy|purchase|bring)|supplies": "required materials",
    r"prof(essor)?s?|teachers?|instructors?|lecturers?|who (\w+ )?teach\w*": "instructor, professor",
    r"tas?|teaching assistants?": "TA, teaching assistant",
    r"exams?|examinations?|tests|mid-?terms?": "exam, examination",
    r"homeworks?|problem sets?": "homework, assignment",
    r"absen\w+|attendance|(miss|skip)\w* (\w+ )?(class|lecture)\w*": "attendance, absence",
    r"cheat\w*|plagiari\w+|academic (integrity|(dis)?honesty|misconduct)": "academic integrity, academic honesty",
    r"disabilit\w+|accommodations?|special needs": "disability, accommodation",
    r"due|deadlines?": "due, deadline",
    r"late polic(y|ies)|late work": "late assignments, late submission, late homework",
    r"withdraw\w*": "drop",
    r"contact|reach|get in touch": "email",
    r"online|remote(ly)?|virtual(ly)?": "online, Zoom",
    r"(class(es)?|course|lectures?) (\w+ )?(meets?|held|take place|located|times?)": "lectures, meets, room",
    r"worth|weight(ed|age|s)?": "%, points, weight",
}
_ENTRIES = [(re.compile(rf"\b({asked})\b", re.I), said.split(", ")) for asked, said in _GLOSSARY.items()]
_ABOUT_THE_COURSE = re.compile(r"\b(this|the|our) (course|class|syllabus)\b|\bpolic(y|ies)\b", re.I)


def syllabus_words(question: str) -> Iterator[tuple[str, list[str]]]:
    """Each stretch of the question that a syllabus may put differently, and how."""
    for asked, said in _ENTRIES:
        if match := asked.search(question):
            yield match[0], said


def subject_of(question: str, course_code: str) -> str:
    """The question without its mentions of the course itself and of "policy", which say nothing of where to look."""
    return _ABOUT_THE_COURSE.sub("", re.sub(rf"(?i)\b(in|for|of) {re.escape(course_code)}\b", "", question))
