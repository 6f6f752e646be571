"""Finds a quotation in a material, however its lines are broken and its passages cut."""

import bisect
import itertools
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F

from courses.models import Passage
from ragcore import Locator
from ragcore.values.passages import SentenceForm


@dataclass(frozen=True)
class Quotation:
    text: str  # in whole sentences, as the material has them
    locator: Locator


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split())


class VersionText:
    def __init__(self, version_id: int) -> None:
        indexed = Passage.objects.filter(
            version=version_id, chunking=F("version__material__course__active_build__chunking")
        )
        passages = [row.as_value() for row in indexed.order_by("number")]
        self._sentences = [(passage, index) for passage in passages for index in range(len(passage.sentences))]
        parts = [_squeezed(passage.sentence_text(index)) for passage, index in self._sentences]
        self._text, self._ends = "".join(parts), list(itertools.accumulate(map(len, parts)))

    def occurrences(self, quote: str) -> Iterator[Quotation]:
        """Each place where the words stand, widened to whole sentences."""
        wanted = _squeezed(quote)
        start = self._text.find(wanted) if wanted else -1
        while start >= 0:
            first, last = bisect.bisect_right(self._ends, start), bisect.bisect_left(self._ends, start + len(wanted))
            yield self._quotation(first, last)
            start = self._text.find(wanted, start + 1)

    def _quotation(self, first: int, last: int) -> Quotation:
        covered = self._sentences[first : last + 1]
        runs = []
        for _, group in itertools.groupby(covered, key=lambda sentence: id(sentence[0])):
            passages, indexes = zip(*group, strict=True)
            runs += [text for text, _ in passages[0].runs(indexes)]
        sentences = [passage.sentences[index] for passage, index in covered]
        body = next((sentence for sentence in sentences if sentence.form is not SentenceForm.HEADING), sentences[-1])
        return Quotation("\n".join(runs), body.locator)

    def unchanged(self, quote: str, heading: str | None) -> Quotation | None:
        """The same whole sentences. While their heading exists they must be under it: "Due Friday." fits any lab."""
        same = [found for found in self.occurrences(quote) if _squeezed(found.text) == _squeezed(quote)]
        if any(passage.sentences[index].locator.heading == heading for passage, index in self._sentences) and heading:
            same = [found for found in same if found.locator.heading == heading]
        return next(iter(same), None)
