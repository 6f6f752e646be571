"""How a course speaks of its exams and assignments, of its announcements, and of changes to what it said before."""

import functools
import re
from enum import StrEnum
from typing import NamedTuple

from ragcore.text.english.dates import WEEKDAY, dates_in, without

EXAMS = frozenset({"exam", "midterm", "final", "test"})
HANDED_IN = frozenset(
    "homework assignment project essay paper report journal worksheet sheet exercise story memo portfolio proposal "  # noqa: SIM905
    "draft milestone brief".split()
)
WORK = EXAMS | HANDED_IN | {"quiz", "lab", "presentation", "part"}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

_WORK = "|".join(sorted(WORK))
_SAME_THING = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\b(?:hw|pset|problem set|set(?= \d))(?![a-z])", "homework"),
        (r"\bexamination", "exam"),
        (r"\bmid-term", "midterm"),
        (r"\b(midterm|final) (?:exam|test)\b", r"\1"),
        (rf"\b({_WORK})\s?#?(\d)", r"\1 \2"),
    )
]
_ORDINAL_FIRST = re.compile(rf"\b({'|'.join(ORDINALS)}|\d(?=st|nd|rd|th))\w* ((?:\w+ )?(?:{_WORK}))\b(?! \d)")
_NAMED = re.compile(rf"\b({_WORK})\b(?: (\d\d?(?![\d:%/])|(?<=part )[a-e]|i{{1,3}})\b)?")
# "The midterm review" and "grades for the midterm" are not the midterm.
_ENDS_A_NAME = re.compile(
    r"\s*(?:$|[^\w\s'’]|(?:is|are|was|will|has|have|on|in|at|to|from|by|due|now|can|may|must|and|or|back|until|for"
    rf"|again|worth|be|starts|begins|closes|takes|counts|moves|held|date|deadline|room|time|\w+ed|{WEEKDAY})\b)"
)
_ABOUT_IT = re.compile(r"(?:['’]s)? (?:solution|answer|grade|mark|score|review|feedback|result|revision|prep|help)")
_IN_PASSING = re.compile(
    r"\b(?:(?<!date )(?<!deadline )(?<!time )(?<!room )(?:for|of)|on|about|before|after|in|than|no|practice|mock"
    r"|sample|make-?up|review) (?:the |our |your )?(?:\w+ )?$"
)

DUE = re.compile(
    r"\b(?:due|deadlines?|submi(?:t|ssion)\w*|deliverables?|(?:hand|turn)(?:ed)? in|closes?|(?:by|until) @)", re.I
)
HANDED_OUT = re.compile(r"\b(?:released|assigned|out|opens|posted|returned|available|begins?|starts?|work on)\b", re.I)
NOTHING = re.compile(r"\W*(?:$|(?:no|none|nothing|n/a|tb[ad])\b)", re.I)
CALLED_OFF = re.compile(r"(?<!not )(?<!not be )\b(?:cancell?ed|called off)\b", re.I)
CHANGE = re.compile(
    r"\b(?:(?:moved?|moves|moving|postponed|rescheduled|extended|pushed|changed|brought forward)\b.{0,60}\b(?:to|until)"
    r"|(?:is|are|will) now|now (?:due|closes)|from now on|can wait until|cancell?ed|called off)\b",
    re.I,
)
_GIVEN_UP = re.compile(r"\b(?:instead of|rather than|not|was|originally|previously|no longer)\b[^,;.)]{0,24}", re.I)
_MOVED_FROM = re.compile(r"\bfrom (?!now)(?:(?! to ).){1,40}(?= to )", re.I)

NEWS = re.compile(
    r"(?<![a-z])(?:announcements?|notices?|noticeboard|memos|posts|updates|bulletins?)(?![a-z])"
    r"|^\W*(?:(?:course |class )?news\W*$|(?:notes|messages?) from (?:dr|prof|your|the instructor)|posted by)",
    re.I,
)
SAYS_WHEN_ISSUED = re.compile(r"\b(?:issued|posted|updated|revised|dated|sent|version of|as of)(?: on)?\W{1,3}$", re.I)
SYLLABUS = re.compile("syllabus|schedule|outline|calendar|timetable|handbook|guide", re.I)


class Work(NamedTuple):
    """An exam or assignment, such as ("homework", "4")."""

    noun: str
    number: str

    @property
    def is_unique(self) -> bool:
        return bool(self.number) or self.noun in ("midterm", "final")


class Detail(StrEnum):
    """What two sources can be seen to differ on, beside a date."""

    WEEKDAY = rf"\b({WEEKDAY})s?\b(?<!\bsat)(?<!\bsun)"
    TIME = r"(?<![\w.])(\d\d?)(?:(?::|\.(?=\d\d ?[ap]m))(\d\d)(?!\d)|(?=\s?[ap]\.?m\b))|\b(?:noon|midnight)\b"
    PLACE = (
        r"\b(?:in|to|at) (?:the )?"
        r"(?-i:((?:[A-Z]\w+ ){1,2}[A-Z]?\d+\w?|(?:[A-Z]\w+ )+(?:Hall|Building|Gym\w*))|(room \w*\d\w*))\b"
    )
    SHARE = r"\b(\d+(?:\.\d+)?) ?(?:%|per ?cent)"
    LENGTH = r"\b(\d[\d,]*)[ -](?:word|page)s?\b"


_ASKS_FOR = (
    (r"\bwhat time\b", {Detail.TIME}),
    (r"\b(?:when|whens|due|deadline|dates?|day)\b|\b(?:on|still) @", {Detail.WEEKDAY, Detail.TIME}),
    (r"\b(?:where|wheres|room|location)\b", {Detail.PLACE}),
    (r"\b(?:how much|worth|weight\w*|percent\w*|penalty|lose)\b", {Detail.SHARE}),
    (r"\b(?:how long|length|words?|pages?)\b", {Detail.LENGTH}),
)
ASKING_WORDS = "due deadline date day time room location worth weight percent long length many held happen still now"


@functools.lru_cache(maxsize=4096)  # many questions meet the same rows
def plain(text: str) -> str:
    """In lower case, with one name for each thing: "the fourth HW" is "the homework 4". Each date is an @."""
    text = without(text, dates_in(text, day_first=False)).lower()
    for pattern, name in _SAME_THING:
        text = pattern.sub(name, text)
    return _ORDINAL_FIRST.sub(lambda m: f"{m[2]} {ORDINALS.index(m[1]) + 1 if m[1] in ORDINALS else m[1]}", text)


def in_the_singular(plain_text: str) -> str:
    return re.sub(rf"\b({_WORK})(?:s|zes)\b", r"\1", plain_text)


def work_in(plain_text: str) -> list[Work]:
    """The work that a text is about, without any that it names in passing."""
    found = []
    for match in _NAMED.finditer(plain_text):
        number = match[2] or ""
        ends = not _ABOUT_IT.match(plain_text, match.end()) and (number or _ENDS_A_NAME.match(plain_text, match.end()))
        if ends and not _IN_PASSING.search(plain_text[max(0, match.start() - 40) : match.start()]):
            found.append(Work(match[1], str(len(number)) if number.startswith("i") else number))
    return found


def is_a(noun: str, asked: str) -> bool:
    """Whether someone who asks for the one means the other too."""
    kinds = {"exam": EXAMS, "test": EXAMS | {"quiz"}, "assignment": HANDED_IN, "homework": {"assignment", "worksheet"}}
    return noun == asked or noun in kinds.get(asked, ())


def still_said(text: str) -> str:
    """With spaces for what the text itself takes back, as in "moved from 9 March to 23 March"."""
    for taken_back in (_MOVED_FROM, _GIVEN_UP) if CHANGE.search(text) or ", not " in text or "instead" in text else ():
        text = taken_back.sub(lambda match: " " * len(match[0]), text)
    return text


def details_asked(question: str) -> set[Detail]:
    """A question that names none, such as "office hours?", asks for all. One that asks when has the weekday."""
    if asked := next((details for cue, details in _ASKS_FOR if re.search(cue, plain(question))), None):
        return asked
    return set() if re.search(r"\b(?:who|why|how|can|may|should|cover\w*|on|bring)\b", question, re.I) else set(Detail)


def values_of(detail: Detail, text: str) -> set[str]:
    """Dates are set aside first, so that "to March 5" is no room."""
    matches = re.finditer(detail, without(text, dates_in(text)) if detail is Detail.PLACE else text, re.I)
    if detail is Detail.TIME:
        return {f"{int(match[1] or 0) % 12}:{match[2] or '00'}" for match in matches}
    values = {"".join(filter(None, match.groups())).lower().replace(",", "") for match in matches}
    return {value[:3] for value in values} if detail is Detail.WEEKDAY else values
