"""The numbered parts of a course, such as "chapter 3", its exercises, and the questions that ask for them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ragcore.text.english.coursework import plain, work_in

READING = ("chapter", "section", "lesson", "unit", "module", "lecture", "week")
ASSIGNED = ("homework", "assignment", "worksheet", "lab")
_SHORT = {"ch": "chapter", "chap": "chapter", "chp": "chapter", "lec": "lecture", "wk": "week", "hw": "homework"}
_SHORT |= {"problem set": "homework", "pset": "homework"}
_SPELT = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_KIND = "|".join([*READING, *ASSIGNED, *_SHORT])
_NUMBER = rf"\d{{1,3}}(?:\.\d\d?)?(?!\d)|(?<![a-z])(?:{'|'.join(_SPELT + _ROMAN)})\b"
_PART = rf"(?<![a-z])(?P<kind>{_KIND})[\s._#-]{{0,2}}(?P<number>{_NUMBER})"
_EXERCISE = r"(?:exercise|problem|question|ex|q)\.?\s?#?(?P<exercise>\d{1,3}(?:[.-]\d\d?)?)(?!\d)"

EXERCISES = re.compile(r"\b(?:exercises|problems|questions|practice|tasks)\W*$|^\W*(?:exercises|review)\b", re.I)
SUMMARY = re.compile(r"\b(?:summary|key (?:points|takeaways|ideas)|recap)\W*$", re.I)
APPARATUS = re.compile(r"^\W*(?:glossary|key terms|references|further reading|footnotes|solutions?|answers?)\b", re.I)
SOLUTION = re.compile(r"\W*(?:solution|answer)\s*[:.]", re.I)
EXERCISE_LABEL = re.compile(rf"\W{{0,2}}{_EXERCISE}\s*(?:$|[:.)(–—-])", re.I)
ITEM_LABEL = re.compile(r"\(?(?P<exercise>\d\d?[.-]\d\d?(?=\.?\s|\.$)|\d\d?(?=[.)](?:\s|$)))")

_POLITE = r"(?:(?:hi|hey|hello|please|pls|so|ok|(?:can|could) (?:you|u)|i need|i want)\W+)*"
_END = r"(?:\W+(?:please|pls|again|for me|thanks|briefly))*\W*"
_SUMMARISE = [
    re.compile(_POLITE + pattern + _END)
    for pattern in (
        rf"(?:summari[sz]e|sum up|recap|outline|tl;?dr(?: of| for)?) {_PART}",
        rf"(?:(?:give me|what(?:['’]?s| is| are)) )?(?:an? |the )?(?:short |quick |brief )?"
        rf"(?:summary|overview|outline|recap|gist|(?:main|key) (?:points|ideas|takeaways)) (?:of|for|in|from) {_PART}",
        rf"{_PART} (?:summary|overview|outline|recap|tl;?dr)",
        rf"what(?:['’]?s| is| was) {_PART} about",
        rf"what(?:['’]?s| is) (?:covered )?in (?=ch){_PART}",
        rf"what does (?=ch){_PART} cover",
    )
]
_SHOW = rf"{_POLITE}(?:(?:what(?:['’]?s| is| was| does)|show(?: me)?|give me|read(?: me)?|tell me) )?"
_SHOWN = rf"(?: (?:say|ask|asking|about|is))?{_END}"
_QUOTE_EXERCISE = [
    re.compile(_SHOW + pattern + _SHOWN)
    for pattern in (rf"{_EXERCISE}(?:,? (?:(?:in|of|from|on) )?{_PART})?", rf"{_PART},? {_EXERCISE}")
]
_WHICH = "(?:in )?(?:which|what) (?P<kind>" + "|".join(READING) + ")s?"
_LOCATE = [
    re.compile(_POLITE + pattern + _END)
    for pattern in (
        rf"{_WHICH} (?:covers?|explains?|discuss(?:es)?|introduces?|teach(?:es)?|talks? about|deals? with|goes over"
        r"|has|is about|is on|(?:do|did|will) we (?:cover|learn(?: about)?|do)|should i read (?:for|about|on))"
        r" (?P<topic>.+?)",
        rf"{_WHICH} (?:is|are|was|were) (?P<topic>.+?)"
        r" (?:in|(?:covered|explained|discussed|introduced|taught)(?: in)?)",
    )
]
LONGEST = 120


class Part(NamedTuple):
    kind: str
    number: str

    def __str__(self) -> str:
        return f"{self.kind.capitalize()} {self.number}"


@dataclass(frozen=True)
class Summarise:
    part: Part


@dataclass(frozen=True)
class QuoteExercise:
    number: str
    part: Part | None


@dataclass(frozen=True)
class Locate:
    kind: str
    topic: str


def structure_question(question: str) -> Summarise | QuoteExercise | Locate | None:
    """The whole question has to be of one of these forms: "how do I solve exercise 3" is not."""
    if len(text := question.lower()) > LONGEST:
        return None
    if match := _first(_SUMMARISE, text):
        return Summarise(_part(match))
    if match := _first(_QUOTE_EXERCISE, text):
        return QuoteExercise(exercise_number(match), _part(match) if match["kind"] else None)
    if (match := _first(_LOCATE, text)) and not (work_in(plain(match["topic"])) or parts_in(match["topic"])):
        return Locate(match["kind"], match["topic"])
    return None


def _first(patterns: list[re.Pattern[str]], text: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)


def exercise_number(label: re.Match[str]) -> str:
    return label["exercise"].replace("-", ".")


def part_opening(heading: str) -> Part | None:
    match = re.match(rf"\W*{_PART}", heading.lower())
    return _part(match) if match else None


def parts_in(name: str) -> list[Part]:
    return [_part(match) for match in re.finditer(_PART, name.lower())]


def _part(match: re.Match[str]) -> Part:
    number = match["number"]
    counted = next((str(names.index(number) + 1) for names in (_SPELT, _ROMAN) if number in names), None)
    return Part(_SHORT.get(match["kind"], match["kind"]), counted or number.lstrip("0") or "0")
