"""When a material was issued, and which year its dates fall in."""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import pairwise
from pathlib import PurePosixPath

from dateutil.relativedelta import relativedelta

from ragcore.lookups.lines import Line
from ragcore.lookups.texts import DatedLine, Text, texts_of
from ragcore.ports import OpenCourse
from ragcore.text.english.coursework import NEWS, SAYS_WHEN_ISSUED, SYLLABUS
from ragcore.text.english.dates import NO_YEAR, Mention, dates_in, term_in
from ragcore.values.passages import Material, SentenceForm

LOOKS_AHEAD = timedelta(45)  # a material mostly speaks of what comes after it
LONGEST_DATELINE = 100
TERM_DOUBT = timedelta(400)
YEARS_BACK = 6  # by then a date has fallen on nearly every weekday


@dataclass(frozen=True, eq=False)
class Sources:
    """The materials that the caller may see, at the moment of the question."""

    course: OpenCourse
    now: datetime  # in the course's time zone
    _opened: dict[int, "Source"] = field(default_factory=dict)

    def __getitem__(self, id: int) -> "Source":
        if id not in self._opened:
            self._opened[id] = Source(self.course.view.materials[id], texts_of(self.course.snapshot.corpus)[id], self)
        return self._opened[id]

    def __iter__(self) -> Iterator["Source"]:
        texts = texts_of(self.course.snapshot.corpus)
        return (self[id] for id in self.course.view.materials if id in texts)

    @functools.cached_property
    def term(self) -> date | None:
        """A day in the course's term: as its staff gave it, or by its code or its latest syllabus."""
        if self.course.term:
            return self.course.term
        syllabi = (one for one in self if SYLLABUS.search(f"{one.material.name} {one.material.title}"))
        return term_in(self.course.view.code) or max(filter(None, (one.own_term for one in syllabi)), default=None)


@dataclass(frozen=True, eq=False)
class Source:
    material: Material
    text: Text
    among: Sources

    @functools.cached_property
    def is_news(self) -> bool:
        path = PurePosixPath(self.material.name)
        return any(
            NEWS.search(name) for name in (path.stem, path.parent.name, self.material.title, self.text.first_heading)
        )

    @functools.cached_property
    def issued(self) -> date | None:
        return self._given or (self._dateline and self.day_of(self._dateline[1]))

    def is_dateline(self, line: Line) -> bool:
        return self._dateline is not None and self._dateline[0] == line

    def posted(self, line: Line) -> date | None:
        """On a page of announcements, the date of the one that holds the line."""
        if not self._has_news(line):
            return None
        return next((day for start, day in reversed(self.posts.items()) if start <= line), None)

    @functools.cached_property
    def posts(self) -> dict[Line, date]:
        """The line that each announcement opens with."""
        openings = (one for one in self.text.dated.values() if self._has_news(one.line) and not one.line.columns)
        posts = {
            one.line: self.day_of(one.lead)
            for one in openings
            if one.lead and one.line.form is not SentenceForm.TABLE_ROW
        }
        return {line: day for line, day in posts.items() if not self.issued or day <= self.issued or len(posts) > 1}

    def _has_news(self, line: Line) -> bool:
        return self.is_news or bool(NEWS.search(line.passage.trail) or NEWS.search(line.heading))

    def day_of(self, mention: Mention) -> date:
        return mention.day if mention.has_year else _in_year(mention.day, self._middle)

    @functools.cached_property
    def own_term(self) -> date | None:
        opening = " ".join([self.material.name, self.material.title, *(line.text[:200] for line in self.text.opening)])
        stated = self._given or (self._dateline and self._dateline[1].has_year and self._dateline[1].day)
        if not (term := term_in(opening)):
            return stated + LOOKS_AHEAD if stated else None
        # Spring and autumn change places south of the equator.
        return self._season.replace(year=term.year) if self._season and 2 < self._season.month < 12 else term

    @property
    def _given(self) -> date | None:
        return self.material.issued_at.astimezone(self.among.now.tzinfo).date() if self.material.issued_at else None

    @functools.cached_property
    def _dateline(self) -> tuple[Line | None, Mention] | None:
        dated, opening = list(self.text.dated.values()), self.text.opening[:4]
        for one in dated[:2] + dated[-1:]:
            before = one.line.text[: one.mentions[0].start]
            is_apart = len(one.line.text) <= LONGEST_DATELINE and one.line.form is not SentenceForm.TABLE_ROW
            if one.line not in opening:
                is_apart = is_apart and bool(re.match(r"\W*(?:last|updated|revised|issued)\b", before, re.I))
            if is_apart and (SAYS_WHEN_ISSUED.search(before) or (self.is_news and self._heads_the_only_post(one))):
                return one.line, one.mentions[0]
        named = dates_in(PurePosixPath(self.material.name).stem.replace("_", " "))
        return next(((None, mention) for mention in named if mention.has_year), None)

    def _heads_the_only_post(self, dated: DatedLine) -> bool:
        if re.match(r"\W*date\W*$", dated.line.text[: dated.mentions[0].start], re.I):
            return True
        return (
            dated.lead is not None
            and dated.line == self.text.opening[0]
            and sum(bool(one.lead) for one in self.text.dated.values()) == 1
        )

    @functools.cached_property
    def _yearless(self) -> list[Mention]:
        return [one for dated in self.text.dated.values() for one in dated.mentions if not one.has_year]

    @functools.cached_property
    def _season(self) -> date | None:
        """The middle of the stretch of the year that its dates lie in, which may run over New Year."""
        if not (days := sorted({mention.day for mention in self._yearless})):
            return None
        last, first = max(pairwise([*days, days[0] + timedelta(366)]), key=lambda pair: pair[1] - pair[0])
        return (first + (last + timedelta(366) - first) / 2) + relativedelta(year=NO_YEAR, day=15)

    @functools.cached_property
    def _middle(self) -> date:
        """That day with its year: the first guess that agrees with the weekdays which the material names."""
        guesses = [_in_year(self._season or guess, guess) for guess in self._guesses()]
        named = [mention for mention in self._yearless if mention.weekday is not None]

        def fits(middle: date) -> bool:
            return sum(_in_year(one.day, middle).weekday() == one.weekday for one in named) > len(named) / 2

        return next(filter(fits, guesses), guesses[0]) if len(named) > 1 and not self.own_term else guesses[0]

    def _guesses(self) -> Iterator[date]:
        listed = (one for one in self.text.dated.values() if one.lead or one.line.form is SentenceForm.TABLE_ROW)
        full = sorted(mention.day for one in listed for mention in one.mentions if mention.has_year)
        if term := self.own_term:
            # "Winter 2026" may lie at either end of that year, and the schedule's own dates say which.
            close = [day for day in full if abs(day - term) <= TERM_DOUBT]
            yield close[len(close) // 2] if len(close) > 2 else term
        if full:
            yield full[-1]
        if self.among.term:
            yield self.among.term
        for years in (0, 1, *range(-1, -YEARS_BACK, -1)):
            with suppress(ValueError):  # off the calendar
                yield self.among.now.date() + relativedelta(years=years)


def _in_year(day: date, near: date) -> date:
    years = (year for year in (near.year - 1, near.year, near.year + 1) if date.min.year < year < date.max.year)
    return min((day + relativedelta(year=year) for year in years), key=lambda one: abs(one - near))
