"""Passages, the sentences in them, and excerpts of those."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

from ragcore.values.documents import CELL_SEPARATOR, Locator

LONGEST_COLUMN_NAME = 30


class PassageKind(StrEnum):
    DEFINITION = "definition"
    EXAMPLE = "example"
    EXERCISE = "exercise"
    THEOREM = "theorem"
    EXPLANATION = "explanation"


class SentenceForm(StrEnum):
    PROSE = "prose"
    HEADING = "heading"
    LIST_ITEM = "list-item"
    COLUMNS = "columns"
    TABLE_ROW = "table-row"
    CODE = "code"
    FORMULA = "formula"


_FORMS = {form.value: form for form in SentenceForm}


@dataclass(frozen=True, slots=True)
class Sentence:
    """The smallest part of a passage that may be quoted: a sentence, heading, table row, formula or piece of code."""

    start: int
    end: int
    form: SentenceForm
    block: int  # sentences of one paragraph or list item share it
    locator: Locator


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    sentences: tuple[Sentence, ...]
    trail: str = ""  # the nearest headings above the passage that are not in its text
    kind: PassageKind = PassageKind.EXPLANATION
    source: int = 0  # the `Material.id` of what it was read from

    @property
    def locator(self) -> Locator:
        return next((s for s in self.sentences if s.form is not SentenceForm.HEADING), self.sentences[0]).locator

    @property
    def search_text(self) -> str:
        """What is embedded, indexed and reranked: the trail and the text, with table cells named by their columns."""
        if any(sentence.form is SentenceForm.TABLE_ROW for sentence in self.sentences):
            return self._searchable()[0]
        return f"{self.trail}\n{self.text}" if self.trail else self.text

    @property
    def search_spans(self) -> list[tuple[int, int]]:
        """Where each sentence starts and ends in `search_text`."""
        return self._searchable()[1]

    @property
    def search_sentences(self) -> list[str]:
        text, spans = self._searchable()
        return [text[start:end] for start, end in spans]

    def _searchable(self) -> tuple[str, list[tuple[int, int]]]:
        text, spans, columns, copied = f"{self.trail}\n" if self.trail else "", [], "", 0
        for sentence in self.sentences:
            own = self.text[sentence.start : sentence.end]
            if sentence.form is not SentenceForm.TABLE_ROW:
                columns = own if sentence.form is SentenceForm.COLUMNS else ""
            else:
                own = _labelled(own, columns)
            text += self.text[copied : sentence.start] + own
            spans.append((len(text) - len(own), len(text)))
            copied = sentence.end
        return text, spans

    def sentence_text(self, index: int) -> str:
        return self.text[self.sentences[index].start : self.sentences[index].end]

    def leads_in(self, index: int) -> bool:
        """Whether the sentence only announces what follows: a heading, column names, or one that ends in a colon."""
        is_label = self.sentences[index].form in (SentenceForm.HEADING, SentenceForm.COLUMNS)
        return is_label or self.sentence_text(index).endswith((":", "："))

    def followed_by(self, following: "Passage", count: int) -> "Passage":
        """With the first sentences of the next passage added."""
        added, shift = following.sentences[:count], len(self.text) + 1
        moved = tuple(replace(sentence, start=sentence.start + shift, end=sentence.end + shift) for sentence in added)
        return replace(self, text=f"{self.text}\n{following.text[: added[-1].end]}", sentences=self.sentences + moved)

    def runs(self, indexes: Iterable[int]) -> list[tuple[str, Locator]]:
        """These sentences as word-for-word quotations, neighbours joined."""
        groups: list[list[int]] = []
        for index in sorted(indexes):
            if groups and groups[-1][-1] == index - 1:
                groups[-1].append(index)
            else:
                groups.append([index])
        runs = []
        for group in groups:
            sentences = [self.sentences[index] for index in group]
            body = next((s for s in sentences if s.form is not SentenceForm.HEADING), sentences[-1])
            runs.append((self.text[sentences[0].start : sentences[-1].end], body.locator))
        return runs

    def layout(self) -> list[list[Any]]:
        """The sentences as JSON. This is a stored format."""
        return [[s.start, s.end, s.form.value, s.block, s.locator.as_dict()] for s in self.sentences]

    @classmethod
    def from_stored(cls, text: str, layout: list[list[Any]], trail: str, kind: str, source: int) -> "Passage":
        sentences = [
            Sentence(start, end, _FORMS[form], block, _locator(*at.items())) for start, end, form, block, at in layout
        ]
        return cls(text, tuple(sentences), trail, PassageKind(kind), source)


@functools.lru_cache(maxsize=256)  # the sentences of a page or section share one
def _locator(*places: tuple[str, Any]) -> Locator:
    return Locator(**dict(places))


def _labelled(row: str, columns: str) -> str:
    """A model cannot count bars to find a cell's column."""
    names, cells = (line.split(CELL_SEPARATOR.strip()) for line in (columns, row))
    if not columns or len(cells) > len(names):
        return (": " if len(cells) == 2 else ", ").join(filter(None, map(str.strip, cells))) + "."
    pairs = ((name.strip()[:LONGEST_COLUMN_NAME], cell.strip()) for name, cell in zip(names, cells, strict=False))
    return ", ".join(f"{name}: {cell}" if name else cell for name, cell in pairs if cell) + "."


@dataclass(frozen=True, slots=True)
class Material:
    """A material as it is when a question is asked. None of this is frozen into an index."""

    id: int
    name: str
    title: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict)
    updated_at: datetime | None = None  # when its file was added, or last replaced
    released_at: datetime | None = None  # None if it never waited for a release
    issued_at: datetime | None = None  # if staff or its source said when it was issued
