"""Packs a document's blocks into passages that follow its structure."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from ragcore.index.faq_entries import is_entry, with_question_headings
from ragcore.text.english.coherence import refers_back
from ragcore.text.english.intent import labelled_kind, unlabelled_kind
from ragcore.text.sentences import fitting_spans, sentence_spans
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.documents import Block, BlockKind, Document, Locator
from ragcore.values.passages import Passage, PassageKind, Sentence, SentenceForm

CHUNKER_VERSION = 3  # raise it when passages would come out differently, so that materials are cut again
TRAIL_HEADINGS = 2
TRAIL_CHARACTERS = 100
HEADING_CHARACTERS = 200

_FORMS = {
    BlockKind.HEADING: SentenceForm.HEADING,
    BlockKind.PARAGRAPH: SentenceForm.PROSE,
    BlockKind.LIST_ITEM: SentenceForm.LIST_ITEM,
    BlockKind.TABLE_ROW: SentenceForm.TABLE_ROW,
    BlockKind.CODE: SentenceForm.CODE,
    BlockKind.FORMULA: SentenceForm.FORMULA,
}


@dataclass(frozen=True, slots=True)
class _Unit:
    """A future sentence, with what packing needs to know."""

    text: str
    gap: str  # what stands between it and the unit before
    form: SentenceForm
    block: int
    locator: Locator
    above: tuple[str, ...]  # the headings that it stands under
    label: PassageKind | None
    columns: str


@dataclass(frozen=True)
class Chunker:
    language: str = "en"
    target: int = 600
    longest: int = 1200
    max_tokens: int = 256
    count_tokens: Callable[[str], int] = estimate_tokens

    def passages(self, document: Document) -> list[Passage]:
        # Packing counts the same text several times over.
        chunker = replace(self, count_tokens=functools.lru_cache(maxsize=256)(self.count_tokens))
        return [chunker._passage(units) for units in chunker._pack(chunker._pieces(with_question_headings(document)))]

    def _pieces(self, blocks: Sequence[Block]) -> Iterator[list[_Unit]]:
        """Runs of units that belong together: a paragraph, or an even part of a long one, with its headings."""
        headings: list[_Unit] = []
        for units in self._units_by_block(blocks):
            if headings and headings[-1].locator.slide != units[0].locator.slide:
                yield from self._even_parts(headings)
                headings = []
            if units[0].form is SentenceForm.HEADING:
                headings += units
                continue
            yield from self._even_parts(headings + units)
            headings = []
        if headings:
            yield from self._even_parts(headings)

    def _units_by_block(self, blocks: Sequence[Block]) -> Iterator[list[_Unit]]:
        path: list[Block] = []
        for number, block in enumerate(blocks):
            is_heading = block.kind is BlockKind.HEADING
            path = [heading for heading in path if heading.locator.slide in (None, block.locator.slide)]
            if is_heading:
                path = [heading for heading in path if heading.level < block.level]
            above = tuple(heading.text for heading in path)
            if is_heading:
                path.append(replace(block, text=" ".join(block.text.split())[:HEADING_CHARACTERS]))
            elif len(block.columns) > self.longest and number and block.columns == blocks[number - 1].columns:
                block = replace(block, columns="")  # it could not share a passage with the row in any case
            locator = replace(block.locator, heading=path[-1].text if path else None)
            label = labelled_kind(block.text, is_heading=is_heading)
            label = label or (labelled_kind(path[-1].text, is_heading=True) if path else None)
            units = list(self._units(block, _Unit("", "", _FORMS[block.kind], number, locator, above, label, "")))
            if units:
                yield units

    def _units(self, block: Block, blank: _Unit) -> Iterator[_Unit]:
        if (
            block.columns
            and len(block.columns) < self.longest / 2
            and self._fits([replace(blank, text=block.columns)], 0.6)
        ):
            blank = replace(blank, columns=block.columns)
        elif block.columns:  # too long to repeat, so it is cut with the row like any other text
            block = replace(block, text=f"{block.columns}\n{block.text}")
        text = block.text.rstrip()
        is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM)
        previous_end = None
        for span in sentence_spans(text, self.language) if is_prose else [(0, len(text))]:
            for start, end in fitting_spans(text, span, lambda part: self._fits([replace(blank, text=part)])):
                gap = "\n" if previous_end is None else text[previous_end:start]
                yield replace(blank, text=text[start:end], gap=gap)
                previous_end = end

    def _even_parts(self, units: list[_Unit]) -> Iterator[list[_Unit]]:
        length = _length(units)
        count = max(1, round(length / self.target))
        if count == 1 and self._fits(units):
            yield units
            return
        count = max(count, math.ceil(self.count_tokens(self._passage(units).search_text) / (0.9 * self.max_tokens)))
        part: list[_Unit] = []
        for unit in units:
            # A sentence that refers back stays with the one before it, for as long as they fit.
            full = _length(part) + len(unit.text) / 2 > length / count and not refers_back(unit.text)
            if part and ((full and part[-1].form is not SentenceForm.HEADING) or not self._fits([*part, unit])):
                yield part
                part = []
            part.append(unit)
        yield part

    def _pack(self, pieces: Iterator[list[_Unit]]) -> Iterator[list[_Unit]]:
        current: list[_Unit] = []
        for piece in pieces:
            if current and not self._belongs_with(current, piece):
                yield current
                current = []
            current = current + piece
        if current:
            yield current

    def _belongs_with(self, current: list[_Unit], piece: list[_Unit]) -> bool:
        last, new = current[-1], piece[-1]
        if (last.locator.page, last.locator.slide) != (new.locator.page, new.locator.slide):
            return False
        starts_section = piece[0].form is SentenceForm.HEADING
        if new.label is not last.label and (starts_section or new.label):
            return False
        if starts_section and any(is_entry(unit.above) for unit in (last, new)):
            return False
        length, short = _length(current), self.target / 3
        is_tail = current[0].form is not SentenceForm.HEADING and bool(current[0].above)
        if starts_section and (length >= short or is_tail):  # only whole, short sections share a passage
            return False
        leads_in = last.text.endswith(":") or new.form in (SentenceForm.CODE, SentenceForm.FORMULA)
        room = self.target * (1.5 if length < short or leads_in else 1.2)
        return length + _length(piece) <= room and self._fits(current + piece)

    def _fits(self, units: list[_Unit], share_of_tokens: float = 1.0) -> bool:
        if _length(units) > self.longest:
            return False
        passage = self._passage(units, classify=False)
        budget = self.max_tokens * share_of_tokens
        # No tokenizer makes more tokens than bytes, which spares most counting.
        within = len(passage.search_text.encode()) + 8 <= budget or self.count_tokens(passage.search_text) <= budget
        return within and len(passage.text) <= self.longest

    def _passage(self, units: list[_Unit], *, classify: bool = True) -> Passage:
        text, sentences, columns = "", [], ""
        for unit in units:
            parts = [(unit.gap, unit.text, unit.form)]
            if unit.columns and unit.columns != columns:
                parts = [("\n", unit.columns, SentenceForm.COLUMNS), ("\n", unit.text, unit.form)]
            columns = unit.columns
            for gap, part, form in parts:
                text += (gap if text else "") + part
                sentences.append(Sentence(len(text) - len(part), len(text), form, unit.block, unit.locator))
        kind = next((unit.label for unit in reversed(units) if unit.label), None)
        if kind is None:
            body = next((unit.text for unit in units if unit.form is not SentenceForm.HEADING), "")
            kind = unlabelled_kind(body) if classify else PassageKind.EXPLANATION
        return Passage(text, tuple(sentences), self._trail(units[0].above), kind)

    def _trail(self, headings: tuple[str, ...]) -> str:
        for count in range(TRAIL_HEADINGS, 0, -1):
            trail = " > ".join(headings[-count:])
            if len(trail) <= TRAIL_CHARACTERS and self.count_tokens(trail) <= self.max_tokens / 4:
                return trail
        return ""


def _length(units: list[_Unit]) -> int:
    return sum(len(unit.text) + 1 for unit in units) - 1
