"""Finds the spot that a citation means, though the same words may stand in several places, and the text around it."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from courses.services.students.citations import Mark, Source, indexed_passages
from ragcore import Locator, Passage
from ragcore.values.passages import Sentence, SentenceForm

SURROUNDING_PASSAGES = 10

Span = tuple[int, int]


@dataclass(frozen=True)
class _Spot:
    number: int  # of the passage
    passage: Passage
    span: Span

    @property
    def sentences(self) -> list[Sentence]:
        return [one for one in self.passage.sentences if one.start < self.span[1] and self.span[0] < one.end]

    @property
    def marked(self) -> Span:
        """Without the headings that it opens with, unless they are all that there is."""
        body = next((one.start for one in self.sentences if one.form is not SentenceForm.HEADING), 0)
        return max(body, self.span[0]), self.span[1]

    def fit(self, mark: Mark) -> tuple[bool, bool]:
        """Whether it is at the cited place, and whether it is whole sentences and not just words within others."""
        covered = self.sentences or self.passage.sentences
        return any(mark.is_at(one.locator) for one in covered), (covered[0].start, covered[-1].end) == self.span


@dataclass(frozen=True)
class Piece:
    """Sentences of one passage that one label is true of."""

    passage: Passage
    sentences: Sequence[Sentence]
    quotes: Sequence[Span]  # within `text`
    cited: Span | None  # the one of them that the link was made for

    @property
    def text(self) -> str:
        return self.passage.text[self.sentences[0].start : self.sentences[-1].end]


@dataclass(frozen=True)
class Surroundings:
    pieces: Sequence[Piece]
    locator: Locator


def surroundings(source: Source) -> Surroundings:
    """If the quote is not found, the text around the start of its page."""
    mark, rows = source.mark, indexed_passages().filter(version=source.version).order_by("number")
    holding = {row.number: row.as_value() for row in rows.filter(text__contains=mark.opening)}

    def likelihood(spot: _Spot) -> tuple[object, ...]:
        beside = sum(any(other.spans_in(spot.passage.text)) for other in source.others)
        return *spot.fit(mark), any(one.locator.page == source.page for one in spot.sentences), beside

    if cited := max(_spots(mark, holding), key=likelihood, default=None) or next(_beginnings(mark, holding), None):
        middle, places = cited.number, [one.locator for one in cited.sentences]
        locator = next(filter(mark.is_at, places), cited.passage.locator)
    else:
        on_page = (row.number for row in rows.iterator() if row.as_value().locator.page == source.page)
        middle, locator = next(on_page, 0), Locator(page=source.page)
    near = rows.filter(number__range=(middle - SURROUNDING_PASSAGES, middle + SURROUNDING_PASSAGES))
    around = {row.number: row.as_value() for row in near}
    marked = [spot for spot in (cited, *(_closest(other, around, middle) for other in source.others)) if spot]
    pieces = [
        piece
        for number, passage in around.items()
        for piece in _pieces(
            passage,
            [spot.marked for spot in marked if spot.number == number],
            cited.marked if cited and cited.number == number else None,
        )
    ]
    return Surroundings(pieces, locator)


def _spots(mark: Mark, passages: dict[int, Passage]) -> Iterator[_Spot]:
    return (_Spot(number, one, span) for number, one in passages.items() for span in mark.spans_in(one.text))


def _beginnings(mark: Mark, passages: dict[int, Passage]) -> Iterator[_Spot]:
    """An approved answer's quote can run on into the next passage."""
    for number, passage in passages.items():
        for start in (one.start for one in passage.sentences if passage.text.startswith(mark.opening, one.start)):
            spot = _Spot(number, passage, (start, len(passage.text)))
            if len(passage.text) - start < mark.length and spot.fit(mark)[0]:
                yield spot


def _closest(mark: Mark, passages: dict[int, Passage], middle: int) -> _Spot | None:
    placed = (spot for spot in _spots(mark, passages) if spot.fit(mark)[0])
    return max(placed, key=lambda spot: (spot.fit(mark), -abs(spot.number - middle)), default=None)


def _pieces(passage: Passage, quotes: Iterable[Span], cited: Span | None) -> Iterator[Piece]:
    def label(sentence: Sentence) -> tuple[object, ...]:
        """Each caption has a time, and each row of a sheet a cell. Of those, only the quote's time starts a piece."""
        at, from_the_quote = sentence.locator, cited is not None and sentence.end > cited[0]
        return at.page, at.slide, isinstance(at.cell, int) and at.cell, at.seconds is not None and from_the_quote

    for _, group in itertools.groupby(passage.sentences, key=label):
        sentences = list(group)
        start, end = sentences[0].start, sentences[-1].end
        within = {span: (span[0] - start, span[1] - start) for span in quotes if span[0] < end and start < span[1]}
        yield Piece(
            passage, sentences, list(within.values()), within[cited] if cited and start < cited[1] <= end else None
        )
