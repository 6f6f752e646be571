"""The words with which authors mark what is not for students, the same in every format."""

import re

SOLUTIONS, INSTRUCTOR_NOTES, CONDITIONAL = "solutions", "instructor notes", "conditional text"
SOLUTION_WORDS = ("solution", "solutions", "answer", "answers")
# Also as part of a name, such as modelanswer or ex1-solution. An image's resolution is none.
_SOLUTION = re.compile(
    rf"(?<!\bre)(?:{'|'.join(SOLUTION_WORDS)})|rubric|markscheme|^(?:show|print)?(?:sol|soln|sols|ans|key)\*?$", re.I
)
# Of a box that folds away: "Show answer" or "Solution to Exercise 2", but not "Buffer solutions".
SOLUTION_TITLE = re.compile(
    r"(?i)\W*((show|see|view|reveal|click|here|for|to|the|model|sample) )*(solution|answer)s?( to .*| [\d.]+)?\W*"
)
_STAFF = re.compile("instructor|teacher", re.I)


def marked_as(name: str) -> str:
    """What an environment, class, tag, label or switch of this name holds, or "" if it is for everyone."""
    return SOLUTIONS if _SOLUTION.search(name) else INSTRUCTOR_NOTES if _STAFF.search(name) else ""
