"""The words in which students ask about a course's running, against those in which syllabi put it. English only."""

import re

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
    r"withdraw\w*": "drop",
    r"contact|reach|get in touch": "email",
    r"online|remote(ly)?|virtual(ly)?": "online, Zoom",
    r"(class(es)?|course|lectures?) (\w+ )?(meets?|held|take place|located|times?)": "lectures, meets, room",
    r"worth|weight(ed|age|s)?|graded": "grade",
}
_ENTRIES = [(re.compile(rf"\b({asked})\b", re.I), said.split(", ")) for asked, said in _GLOSSARY.items()]
_ABOUT_THE_COURSE = re.compile(r"\b(this|the|our) (course|class|syllabus)\b", re.I)


def syllabus_words(question: str) -> list[str]:
    return [phrase for asked, said in _ENTRIES if asked.search(question) for phrase in said]


def subject_of(question: str) -> str:
    """The question without its mentions of the course itself, which would match every passage that says "course"."""
    return _ABOUT_THE_COURSE.sub("", question)
