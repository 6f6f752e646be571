"""Finds the dates in English text. dateutil reads each, but cannot tell where one starts and ends."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time

from dateutil import parser

NO_YEAR = 1904  # stands in for a year that is not given; a leap year, so that 29 February can be read
LONGEST_SPAN = 31

WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
_MONTH = r"""(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|may(?!\s[a-z]{2})|june?|july?
    |aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)(?![a-z])"""
_ORDINAL = r"(?:st|nd|rd|th)?"
_DAY = rf"\d\d?{_ORDINAL}\b(?![:.]\d|\s?(?:%|[ap]\.?m\b|points|pts|marks))"
_YEAR = r"(?:,?\s(?:1\d|20)\d\d\b(?!\s?words))?"
_DATE = re.compile(
    rf"""(?<![\w/.:])(?:(?P<weekday>{WEEKDAY})\.?,?\s(?:the\s)?)?(?:
      (?P<iso>\d{{4}}-\d\d-\d\d)(?!\d)
    | (?P<month_first>{_MONTH}\.?\s?{_DAY})
      (?:(?:\s?[-–,&/]\s?|\sand\s|\sto\s)(?P<until>\d\d?){_ORDINAL}\b
         (?![:./]\d|\s?(?:%|[ap]\.?m\b|points|pts|marks|(?:to|[-–])\s?\d|{_MONTH})))?
    | (?:(?P<since>\d\d?)[-–])?(?P<day_first>\d\d?{_ORDINAL}(?:\sof\s|[\s-])?{_MONTH})(?!\.?\s{_DAY})
    | (?P<numeric>\d\d?/\d\d?(?:/(?:20)?\d\d)?)(?![\w/%]|\.\d)
    )(?P<year>{_YEAR})""",
    re.I | re.X,
)
_HINT = re.compile(r"\d(?:/\d|\d-\d\d-\d)|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_BEFORE_A_NUMERIC_DATE = re.compile(r"(?:^|[|(;,:]|\b(?:due|on|by|until|to|[MTWRF]|Th|Tu|week of))\s*$", re.I)
_AFTER_A_FRACTION = re.compile(r"\s(?:of|cups?|inch|tsp|tbsp|credit|points?|hours?)\b|\s?[=×*+]")
_THROUGH = re.compile(r"\s?(?:[-–—]|through)\s?")
_TERM = re.compile(
    r"(?<![a-z])(winter|spring|summer|fall|autumn)(?: (?:semester|term|quarter))?[\W_]{0,2}(20\d\d)\b", re.I
)
_MIDDLE_OF_TERM = {"winter": 2, "spring": 3, "summer": 7, "fall": 10, "autumn": 10}


@dataclass(frozen=True, slots=True)
class Mention:
    """A date, or a short range of dates, where a text names it."""

    start: int
    end: int
    day: date
    more_days: int = 0
    weekday: int | None = None  # if the text names it
    is_numeric: bool = False

    @property
    def has_year(self) -> bool:
        return self.day.year != NO_YEAR


def may_hold_a_date(text: str) -> bool:
    """Much quicker than looking for one."""
    return _HINT.search(text.lower()) is not None


def dates_in(text: str, day_first: bool | None = None) -> list[Mention]:
    """A date such as 3/4 is left out unless the order is known."""
    found: list[Mention] = []
    for match in _DATE.finditer(text) if may_hold_a_date(text) else ():
        if match["numeric"] and (day_first is None or not _is_no_fraction(match)):
            continue
        if not (mention := _read(match, bool(day_first and match["numeric"]))):
            continue
        if found and _THROUGH.fullmatch(text, found[-1].end, mention.start) and (span := _joined(found[-1], mention)):
            found[-1] = span
        else:
            found.append(mention)
    return found


def _is_no_fraction(match: re.Match[str]) -> bool:
    if match["weekday"] or match["numeric"].count("/") == 2:
        return True
    before = match.string[max(0, match.start() - 12) : match.start()]
    return bool(_BEFORE_A_NUMERIC_DATE.search(before)) and not _AFTER_A_FRACTION.match(match.string, match.end())


def _read(match: re.Match[str], day_first: bool) -> Mention | None:
    words = match["iso"] or match["numeric"] or (match["month_first"] or match["day_first"]) + match["year"]
    try:
        day = parser.parse(words, default=datetime.combine(date(NO_YEAR, 1, 1), time()), dayfirst=day_first).date()
        first = day.replace(day=int(match["since"])) if match["since"] and int(match["since"]) < day.day else day
    except ValueError:
        return None
    if str(day.day) not in re.findall(r"[1-9]\d*", words):  # dateutil takes the 45 of "March 45" for a year
        return None
    more = (day - first).days or max(0, int(match["until"] or 0) - day.day)
    weekday = weekday_number(match["weekday"]) if match["weekday"] else None
    return Mention(match.start(), match.end(), first, more if more < 14 else 0, weekday, bool(match["numeric"]))


def _joined(first: Mention, last: Mention) -> Mention | None:
    try:
        start = first.day.replace(year=last.day.year)
    except ValueError:
        return None
    days = (last.day - start).days
    return replace(first, end=last.end, day=start, more_days=days) if 0 < days <= LONGEST_SPAN else None


def weekday_number(name: str) -> int:
    return parser.parserinfo().weekday(name[:3]) or 0


def writes_day_first(texts: Iterable[str]) -> bool | None:
    """Whether a material's 3/4 is in April, going by its other dates. None if they do not tell."""
    numeric, named = Counter[bool](), Counter[bool]()
    for match in (match for text in texts for match in _DATE.finditer(text)):
        if match["numeric"] and _is_no_fraction(match):
            one, other = map(int, match["numeric"].split("/")[:2])
            if min(one, other) <= 12 < max(one, other) <= 31:
                numeric[one > other] += 1
        elif match["month_first"] or match["day_first"]:
            named[bool(match["day_first"])] += 1
    votes = numeric or named
    return next((order for order in votes if votes[order] > 3 * votes[not order]), None)


def without(text: str, mentions: Iterable[Mention], mark: str = "@") -> str:
    for mention in sorted(mentions, key=lambda one: -one.start):
        text = f"{text[: mention.start]}{mark}{text[mention.end :]}"
    return text


def term_in(text: str) -> date | None:
    """A day in the middle of a term such as "Fall 2026"."""
    match = _TERM.search(text)
    return date(int(match[2]), _MIDDLE_OF_TERM[match[1].lower()], 15) if match else None


def in_words(first: date, last: date | None = None) -> str:
    if last in (None, first):
        return f"{first.day} {first:%B %Y}"
    return f"{first.day} {first:%B} to {in_words(last or first)}"
