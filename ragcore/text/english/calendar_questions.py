"""Questions whose answer depends on the day. Every word has to be known: "I am away next week" is not one."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from ragcore.text.english.coursework import WORK, plain
from ragcore.text.english.dates import WEEKDAY, weekday_number
from ragcore.text.tokenizer import stem, words

LONGEST = 120
_PERIOD = re.compile(
    rf"""\b(?:(?P<day>to(?:day|night|morrow)|tmrw?|tmw|yesterday)
    |(?:next|coming)\s(?P<count>\d\d?|two|three|four|few|couple(?:\sof)?)\s(?P<units>day|week)s
    |(?P<which>this\scoming|this|next|last|the\scoming|current)\s(?P<unit>weekend|week|wk|month|{WEEKDAY})
    |(?P<after_next>week\safter\snext)
    |(?P<what_week>(?:what|which)\sweek)(?=\s(?:is\sit|is\sthis|are\swe|r\swe)\b)
    |(?P<weekday>{WEEKDAY}))(?:['’]?s)?\b""",
    re.X,
)
_NEXT = re.compile(r"\b(?:next|upcoming|coming up|soon)\b(?!\()")
_ASIDE = r"\b(?:can|could) (?:you|u)\b|\bhow (?:long|many days) (?:is it )?(?:until|till?)\b"
_NEXT_THING = re.compile(r"when(?:['’]?s| is) (?:the|our|my) next ([a-z-]+(?: (?!due)[a-z]+)?)(?: due)?\W*")
_COUNTS = {"two": 2, "three": 3, "four": 4, "few": 3, "couple": 2, "couple of": 2}
_STEPS = {"next": 1, "the coming": 1, "last": -1, "yesterday": -1, "today": 0, "tonight": 0}


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLERS = _vocabulary("""
a again all am an any anything are be by class course date dates day did do does else for got guys have hello
hey hi i in is it know list me my need now of ok okay or our please pls plz quick question r remind right s should
show so something stuff supposed tell thanks the there thing things thx to u um up us was we were what whats wat
when whens which will within work you
""")
_DUE = _vocabulary("due deadline deadlines submit hand turn")
_TOPIC = _vocabulary("""
about agenda cover covered covering discuss discussing doing going happening happens learn learning lecture lectures
on plan planned read reading readings schedule scheduled session studying topic topics
""")
_NOUNS = {stem(noun, "en"): noun for noun in WORK - {"part"}} | {"quizz": "quiz", "hws": "homework"}


@dataclass(frozen=True)
class CalendarQuestion:
    period: tuple[date, date] | None  # None asks for the next one
    due: bool = False
    nouns: tuple[str, ...] = ()  # any of them. With none, and nothing due, it asks for the schedule's rows.


def calendar_question(question: str, today: date) -> CalendarQuestion | None:
    text = re.sub(_ASIDE, "", question.lower())
    if not date.min.year < today.year < date.max.year - 1:  # a period could run off the calendar
        return None
    if len(text) > LONGEST or not ((period := _PERIOD.search(text)) or _NEXT.search(text)):
        return None
    rest = text.replace(period[0], " ", 1) if period else _NEXT.sub(" ", text)
    if period and period["weekday"] and (_NEXT.search(rest) or period[0].endswith("days")):
        return None
    said = set(words(plain(re.sub(r"\bon\s+\W*$", "", rest) if period and _is_a_day(period) else rest)))
    nouns = {word: _NOUNS[stem(word, "en")] for word in said if stem(word, "en") in _NOUNS}
    if said - _FILLERS - _DUE - _TOPIC - nouns.keys():
        thing = None if period else _NEXT_THING.fullmatch(text)
        return CalendarQuestion(None, nouns=(thing[1],)) if thing else None
    due, topic = bool(said & _DUE or re.search(r"\b(?:need|have|supposed) to do\b", text)), bool(said & _TOPIC)
    if nouns and said & _TOPIC - {"schedule", "scheduled", "happening"}:
        return None  # "what is on the next exam" asks for more than its date
    asks_what = bool(said & {"what", "whats", "wat"}) and bool(said & {"we", "have", "up", "class"} or "coming" in text)
    if not (due or nouns or topic or asks_what or (period and period["what_week"])):
        return None
    if not (due or nouns) and not said & {"what", "whats", "wat"} and said & {"when", "whens", "there", "have"}:
        return None  # a schedule seldom lists every meeting
    return CalendarQuestion(_days(period, today) if period else None, due, tuple(sorted(set(nouns.values()))))


def _is_a_day(period: re.Match[str]) -> bool:
    return bool(period["weekday"]) and not re.search(r"\b(?:we|what['’]?s|is) on\b", period.string)


def _days(period: re.Match[str], today: date) -> tuple[date, date]:
    """Weeks run from Monday to Sunday."""
    monday = today - timedelta(today.weekday())
    if period["count"]:
        count = _COUNTS.get(period["count"]) or int(period["count"])
        return today, today + timedelta(count * (7 if period["units"] == "week" else 1))
    if period["day"]:
        day = today + timedelta(_STEPS.get(period["day"], 1))
        return day, day
    step = 2 if period["after_next"] else _STEPS.get(period["which"], 0)
    unit = period["weekday"] or period["unit"] or "week"
    if unit == "month":
        first = today + relativedelta(months=step, day=1)
        return first, first + relativedelta(day=31)
    if unit in ("week", "wk", "weekend"):
        return monday + timedelta(7 * step + (5 if unit == "weekend" else 0)), monday + timedelta(7 * step + 6)
    coming = today + relativedelta(weekday=weekday_number(unit))
    day = monday + timedelta(7 + coming.weekday()) if step > 0 else coming + timedelta(7 * step)
    return day, day
