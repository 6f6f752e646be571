"""Runs of whole sentences, and the quotations that are made of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ragcore.values.answer import Reference, Reply, Status
from ragcore.values.passages import Material, Passage, SentenceForm


@dataclass(frozen=True, order=True, slots=True)
class Line:
    position: int
    first: int  # sentences, by their place in the passage
    last: int
    passage: Passage = field(compare=False)

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.passage.sentences[self.last].end]

    @property
    def start(self) -> int:
        return self.passage.sentences[self.first].start

    @property
    def form(self) -> SentenceForm:
        return self.passage.sentences[self.first].form

    @property
    def heading(self) -> str:
        return self.passage.sentences[self.first].locator.heading or ""

    @property
    def sentences(self) -> list["Line"]:
        return [replace(self, first=index, last=index) for index in range(self.first, self.last + 1)]

    @property
    def columns(self) -> "Line | None":
        """The header of a table's row."""
        above = (i for i in range(self.first, -1, -1) if self.passage.sentences[i].form is not SentenceForm.TABLE_ROW)
        index = next(above, self.first)
        is_header = index < self.first and self.passage.sentences[index].form is SentenceForm.COLUMNS
        return replace(self, first=index, last=index) if is_header else None


def lines_of(position: int, passage: Passage) -> Iterator[Line]:
    """From one line break to the next: a heading, a row, an item or a paragraph."""
    first, sentences = 0, passage.sentences
    for index, sentence in enumerate(sentences):
        if index + 1 == len(sentences) or "\n" in passage.text[sentence.end : sentences[index + 1].start]:
            yield Line(position, first, index, passage)
            first = index + 1


@dataclass
class Quoting:
    """An answer as it is put together. Only `say` adds words that are not the materials' own."""

    materials: Mapping[int, Material]
    text: str = ""
    citations: list[Reference] = field(default_factory=list)
    _quoted: list[Line] = field(default_factory=list)  # since the last words of our own

    def say(self, words: str) -> None:
        self.text += f"\n\n{words}"
        self._quoted = []

    def quote(self, lines: Iterable[Line]) -> None:
        for line in lines:
            if line in self._quoted:
                continue
            before, header = self._quoted[-1] if self._quoted else None, line.columns
            above = before and before.columns
            in_table = (
                before
                and above
                and header
                and (above.text, before.passage.source) == (header.text, line.passage.source)
            )
            if header and not in_table:
                self._add(header, "\n\n")
            in_list = before and before.form is line.form is SentenceForm.LIST_ITEM
            self._add(line, "\n" if header or in_list else "\n\n")

    def also(self, lines: Iterable[Line]) -> None:
        """Those that are not in the answer yet, set apart from any that are."""
        cited = {(one.source, one.text) for one in self.citations}
        new = [line for line in lines if (line.passage.source, line.text) not in cited]
        if new and cited:
            self.say("Also:")
        self.quote(new)

    def _add(self, line: Line, gap: str) -> None:
        material, locator = self.materials[line.passage.source], line.passage.sentences[line.first].locator
        self.text += gap + line.text
        self.citations.append(
            Reference(material.id, material.name, material.title or material.name, line.text, locator)
        )
        self._quoted.append(line)

    def reply(self, note: str = "") -> Reply:
        cited: Sequence[Reference] = list({(one.source, one.text): one for one in self.citations}.values())
        return Reply(
            Status.CAVEAT if note else Status.ANSWERED, self.text.strip(), note, citations=cited, context=cited
        )
