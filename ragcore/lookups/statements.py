"""What a line says, clause by clause, with the days that it is about and the day on which it was said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import takewhile

from ragcore.lookups.dating import Source
from ragcore.lookups.lines import Line
from ragcore.lookups.texts import DatedLine, is_only_dates
from ragcore.text.english.coursework import (
    CALLED_OFF,
    CHANGE,
    DUE,
    HANDED_IN,
    HANDED_OUT,
    NOTHING,
    Work,
    plain,
    still_said,
    work_in,
)
from ragcore.text.english.dates import Mention, in_words
from ragcore.values.passages import SentenceForm

Days = tuple[date, date]
_ONLY_A_FIELD = re.compile(r"\W*(?:@|(?:due|date|deadline|when|where|time|room|location|it)\b)")


@dataclass(frozen=True, eq=False)
class Statement:
    source: Source
    lines: tuple[Line, ...]  # what to quote
    text: str
    days: Sequence[Days] = ()
    column: str = ""
    is_session: bool = False  # a schedule's whole row, or a dated heading

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def work(self) -> list[Work]:
        named = work_in(self.plain)
        return named or (work_in(plain(self.lines[-1].heading)) if _ONLY_A_FIELD.match(self.plain) else [])

    @property
    def is_handed_out(self) -> bool:
        words = f"{self.column} {self.plain}"
        return bool(HANDED_OUT.search(words)) and not DUE.search(words) and any(w.noun in HANDED_IN for w in self.work)

    @property
    def is_due(self) -> bool:
        """Work in a schedule is taken to be due, unless it says otherwise or another column is for that."""
        if DUE.search(f"{self.column} {self.plain}"):
            return True
        header = self.lines[-1].columns
        is_listed = header is not None and not DUE.search(header.text) and not self.is_handed_out
        return (is_listed or self.announces_a_change) and any(work.noun in HANDED_IN for work in self.work)

    @property
    def announces_a_change(self) -> bool:
        return CHANGE.search(self.text) is not None

    @property
    def calls_off(self) -> bool:
        return CALLED_OFF.search(self.text) is not None

    @cached_property
    def said_on(self) -> date | None:
        return self.source.posted(self.lines[-1]) or self.source.issued

    @property
    def origin(self) -> str:
        material, when = self.source.material, in_words(self.said_on) if self.said_on else "undated"
        title = material.title or material.name
        return title if when in title else f"{title} ({when})"

    def is_later_than(self, other: "Statement") -> bool:
        """Without a date for each, an announcement or a change is later than what is neither."""
        if self.said_on and other.said_on and self.said_on != other.said_on:
            return self.said_on > other.said_on
        return self.source is not other.source and self._newsworthiness > other._newsworthiness

    @property
    def _newsworthiness(self) -> tuple[bool, bool]:
        return self.announces_a_change, self.source.is_news

    def is_on_other_days_than(self, other: "Statement") -> bool:
        return bool(self.days and other.days) and not any(overlap(a, b) for a in self.days for b in other.days)


def overlap(one: Days, other: Days) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def statements_in(source: Source, line: Line) -> Iterator[Statement]:
    dated = source.text.dated.get(line)
    if line.form in (SentenceForm.COLUMNS, SentenceForm.CODE) or (
        source.is_dateline(line) and line not in source.posts
    ):
        return
    if line.form is SentenceForm.TABLE_ROW or (dated and dated.lead and line not in source.posts):
        yield from _in_row(source, line, dated)
        return
    mentions = dated.mentions[1 if line in source.posts else 0 :] if dated else []
    for sentence in line.sentences:
        for start, end in _clauses(line.text, sentence.start - line.start, len(sentence.text)):
            yield _statement(source, (sentence,), line.text, start, end, mentions)


def schedule_of(source: Source) -> Iterator[Statement]:
    """All that it says of particular days."""
    for line, dated in source.text.dated.items():
        for statement in statements_in(source, line):
            if statement.is_session and (line.form is SentenceForm.HEADING or dated.is_bare):
                yield from _under(statement, dated)
            elif statement.days:
                yield statement


def _under(session: Statement, dated: DatedLine) -> Iterator[Statement]:
    """A date can stand over its session's lines, or between them and their heading."""
    source, line = session.source, dated.line

    def belongs(other: Line) -> bool:
        own = source.text.dated.get(other)
        return other.form is not SentenceForm.HEADING and not (own and own.lead)

    below = list(takewhile(belongs, source.text.lines(after=line)))
    above = [one for one in source.text.headings if (one.position, one.last + 1) == (line.position, line.first)]
    shown = (*(above if line.form is not SentenceForm.HEADING else ()), line)
    yield replace(session, lines=(*shown, *(below[:2] if dated.is_bare else ())))
    for statement in (one for other in below for one in statements_in(source, other) if not one.days):
        if len(statement.text) < 120:  # an entry, and not a description
            yield replace(statement, lines=(line, *statement.lines), days=session.days)


def _in_row(source: Source, line: Line, dated: DatedLine | None) -> Iterator[Statement]:
    """A cell with no date of its own has the row's."""
    text, mentions, header = line.text, dated.mentions if dated else [], line.columns
    names = [name.strip() for name in header.text.split("|")] if header else []
    cells = []
    for number, bounds in enumerate(re.finditer(r"(?:^|(?<=\|))[^|]*", text)):
        column = names[number] if number < len(names) else ""
        for start, end in _clauses(text, bounds.start(), len(bounds[0]), r";|(?<=[a-z)]{4}\.)\s"):
            cells.append(replace(_statement(source, (line,), text, start, end, mentions), column=column))
    dates = [cell for cell in cells if cell.days and is_only_dates(cell.plain)]
    deadlines = [cell for cell in dates if DUE.search(cell.column)]
    words = [cell for cell in cells if cell not in dates and not NOTHING.match(cell.text)]
    for cell in deadlines:
        yield replace(cell, text=text)
    days = next((cell.days for cell in dates if cell not in deadlines), None)
    if dated and dated.lead and "|" not in text:
        days = [_days(source, dated.lead)]
        words = [replace(cell, days=cell.days[1:]) if cell is cells[0] else cell for cell in words]
    if days and dated:
        days = [_widened(source, dated, days[0]), *days[1:]]
        yield Statement(source, (line,), text, days, is_session=True)
    for cell in () if deadlines and not days else words:
        yield cell if cell.days else replace(cell, days=days or (), text=cell.text if days or dated else text)


def _widened(source: Source, row: DatedLine, days: Days) -> Days:
    """In a schedule with one row a week, a date stands for the rest of its week."""
    first = days[0]
    if first != days[1] or row.line not in source.text.weekly:
        return days
    first += timedelta(first.weekday() == 6)  # a week that starts on Sunday
    return first, first + timedelta(6 - first.weekday())


def _clauses(text: str, start: int, length: int, separator: str = ";") -> Iterator[tuple[int, int]]:
    end = start + length
    for cut in re.compile(separator).finditer(text, start, end):
        yield start, cut.start()
        start = cut.end()
    yield start, end


def _statement(
    source: Source, lines: tuple[Line, ...], text: str, start: int, end: int, mentions: Sequence[Mention]
) -> Statement:
    said = still_said(text[start:end])
    kept = [one for one in mentions if start <= one.start < end and said[one.start - start] != " "]
    return Statement(source, lines, said.strip(), [_days(source, mention) for mention in kept])


def _days(source: Source, mention: Mention) -> Days:
    first = source.day_of(mention)
    return first, first + timedelta(min(mention.more_days, (date.max - first).days))
