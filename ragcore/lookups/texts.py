"""One material's text, and what is worked out of it once for as long as its index lasts."""

import functools
import re
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from ragcore.index.corpus import Corpus
from ragcore.lookups.exercises import exercises_in
from ragcore.lookups.lines import Line, lines_of
from ragcore.text.english.dates import Mention, dates_in, may_hold_a_date, without, writes_day_first
from ragcore.values.passages import Passage, SentenceForm

_VERBATIM = (SentenceForm.CODE, SentenceForm.FORMULA)
_WEEK = re.compile(r"\b(?:week|wk)\b", re.I)
_LABEL = re.compile(r"\W*(?:[a-z]{1,9}\.? ?\d\d?\b\W*|\d\d?[.:)|\s]\W*)?(?:week of |[a-z]{1,2}\b\W*)?", re.I)


@dataclass(frozen=True)
class DatedLine:
    line: Line
    mentions: list[Mention]

    @property
    def lead(self) -> Mention | None:
        """The date that it opens with, perhaps after a label such as "Week 3", or that a short heading holds."""
        first, text = self.mentions[0], self.line.text
        is_label = self.line.form is SentenceForm.HEADING and re.search(r"[,:(–—-]\s*$", text[: first.start])
        return first if is_label or _LABEL.fullmatch(text[: first.start]) else None

    @property
    def is_bare(self) -> bool:
        return is_only_dates(without(self.line.text, self.mentions))


def is_only_dates(text_without_dates: str) -> bool:
    return "@" in text_without_dates and not re.search(
        r"[a-z]{3}",
        re.sub(r"\b(?:week|of|and|at|\w+day|mon|tues?|wed|thu\w*|fri|sat|sun|noon)\b", "", text_without_dates.lower()),
    )


@dataclass(frozen=True, eq=False)
class Text:
    passages: dict[int, Passage]  # by position

    @property
    def opening(self) -> list[Line]:
        return list(lines_of(*next(iter(self.passages.items()))))

    @property
    def first_heading(self) -> str:
        first = self.opening[0]
        return first.text if first.form is SentenceForm.HEADING else ""

    def lines(self, after: Line | None = None) -> Iterator[Line]:
        for position, passage in self.passages.items():
            if after is None or position >= after.position:
                yield from (line for line in lines_of(position, passage) if after is None or line > after)

    @functools.cached_property
    def headings(self) -> list[Line]:
        return [
            Line(position, index, index, passage)
            for position, passage in self.passages.items()
            for index, sentence in enumerate(passage.sentences)
            if sentence.form is SentenceForm.HEADING
        ]

    @functools.cached_property
    def exercises(self) -> list[tuple[str, list[Line]]]:
        return list(exercises_in(self.lines(), is_assigned=False))

    @functools.cached_property
    def dated(self) -> dict[Line, DatedLine]:
        """The lines that name a date, in order."""
        likely = [line for line in self.lines() if line.form not in _VERBATIM and may_hold_a_date(line.text)]
        day_first = writes_day_first(line.text for line in likely)
        return {line: DatedLine(line, found) for line in likely if (found := dates_in(line.text, day_first))}

    @functools.cached_property
    def weekly(self) -> set[Line]:
        """The rows of schedules that speak of weeks, and have one row for each."""
        tables: dict[str, list[DatedLine]] = {}
        for row in self.dated.values():
            header = columns.text if (columns := row.line.columns) else ""
            if _WEEK.search(header or row.line.text[: row.mentions[0].start][:20]):
                tables.setdefault(header, []).append(row)
        return {
            row.line
            for rows in tables.values()
            if 2 * sum(abs((a.mentions[0].day - b.mentions[0].day).days) >= 7 for a, b in pairwise(rows))
            > len(rows) - 1
            for row in rows
        }


_TEXTS: weakref.WeakKeyDictionary[Corpus, dict[int, Text]] = weakref.WeakKeyDictionary()


def texts_of(corpus: Corpus) -> Mapping[int, Text]:
    """By material, hidden ones included."""
    if (texts := _TEXTS.get(corpus)) is None:
        passages: dict[int, dict[int, Passage]] = {}
        for position, passage in enumerate(corpus.passages):
            passages.setdefault(passage.source, {})[position] = passage
        texts = _TEXTS[corpus] = {source: Text(own) for source, own in passages.items()}
    return texts
