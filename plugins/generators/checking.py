"""Finds the sentences of a passage that support a written sentence, if any do."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from plugins.generators.exact_check import unsupported
from plugins.generators.swaps import mixes, negated, reverses
from plugins.inference import Entailer
from ragcore import Excerpt, Passage, SentenceForm, terms, words

# Chosen on tests/benchmarks/answers/sentences/choosing.json.
LEAST_ENTAILMENT = 0.5
LEAST_SHARED = 0.3  # of a sentence's terms
LEAST_SHARED_ALONE = 0.8  # with no entailment model to ask
MOST_PREMISES = 3
STEM_LETTERS = 4


@dataclass(frozen=True)
class Checker:
    language: str
    entailer: Entailer | None

    def support(self, claim: str, cited: Sequence[Excerpt]) -> list[Excerpt]:
        """The fewest sentences of these passages that bear the claim out; none if it is not supported."""
        claimed, labels = set(terms(claim, self.language)), " ".join(map(_labels, cited))
        statements = [_premise(_parts([excerpt], [(0, index)])[0]) for excerpt in cited for index in excerpt.weights]
        if not claimed or mixes(claim, statements, labels, self.language):
            return []
        least_shared = LEAST_SHARED if self.entailer else LEAST_SHARED_ALONE
        plausible: dict[str, list[Excerpt]] = {}
        for parts in self._selections(claimed, cited):
            premise = " ".join(map(_premise, parts))
            labelled = f"{labels} {premise}"
            shared = len(claimed & set(terms(labelled, self.language))) / len(claimed)
            if reverses(claim, premise, self.language):
                break
            if shared >= least_shared and not unsupported(claim, labelled, self.language):
                plausible.setdefault(premise, parts)
        for premise, parts in list(plausible.items())[:MOST_PREMISES]:
            if self._follows(claim, premise, labels):
                return parts
        return []

    def _follows(self, claim: str, premise: str, labels: str) -> bool:
        if self.entailer is None:
            return negated(claim) == negated(premise)
        # A word too rare for the model to judge, such as "prophase", is treated as a name.
        given = {word[:STEM_LETTERS] for word in words(f"{labels} {premise}")}
        if any(word[:STEM_LETTERS] not in given and not self.entailer.knows(word) for word in _long_words(claim)):
            return False
        return self.entailer.entails([(premise, claim)])[0] >= LEAST_ENTAILMENT

    def _selections(self, claimed: set[str], cited: Sequence[Excerpt]) -> Iterator[list[Excerpt]]:
        """The closest sentence, then with each that adds the most. A small model reads a short premise best."""
        holds = {
            (place, index): claimed & set(terms(excerpt.candidate.passage.sentence_text(index), self.language))
            for place, excerpt in enumerate(cited)
            for index in excerpt.weights
        }
        closest = sorted(holds, key=lambda key: -len(holds[key]))
        taken, missing = closest[:1], claimed - holds[closest[0]]
        yield _parts(cited, taken)
        while holds[best := max(closest, key=lambda key: len(holds[key] & missing))] & missing:
            taken, missing = [*taken, best], missing - holds[best]
            yield _parts(cited, taken)
        yield from (_parts(cited, [key]) for key in closest[1:2])


def _parts(cited: Sequence[Excerpt], chosen: Sequence[tuple[int, int]]) -> list[Excerpt]:
    parts = []
    for place, excerpt in enumerate(cited):
        if own := [index for at, index in chosen if at == place]:
            whole = excerpt.completed(own)
            parts.append(Excerpt(excerpt.candidate, {index: excerpt.weights[index] for index in sorted(whole)}))
    return parts


def _labels(part: Excerpt) -> str:
    """A sentence may name what only a heading or a column does."""
    passage = part.candidate.passage
    labels = (
        _texts_before(passage, len(passage.sentences), form) for form in (SentenceForm.HEADING, SentenceForm.COLUMNS)
    )
    return " ".join([passage.trail, *itertools.chain(*labels)])


def _texts_before(passage: Passage, index: int, form: SentenceForm) -> list[str]:
    return [passage.sentence_text(place) for place in range(index) if passage.sentences[place].form is form]


def _premise(part: Excerpt) -> str:
    passage = part.candidate.passage
    return " ".join(
        _as_prose(passage, i) for i in part.weights if passage.sentences[i].form is not SentenceForm.COLUMNS
    )


def _as_prose(passage: Passage, index: int) -> str:
    """Entailment models have read no tables, so a row is spelt out with its column names."""
    text = passage.sentence_text(index)
    if passage.sentences[index].form is SentenceForm.TABLE_ROW:
        names, cells = _cells(["", *_texts_before(passage, index, SentenceForm.COLUMNS)][-1]), _cells(text)
        text = ", ".join(cells)
        if len(names) == len(cells) > 1:
            subject = f"{names[0].lower()} {cells[0]}" if cells[0].isdigit() else cells[0]
            facts = [f"the {name.lower()} of {subject} is {cell}" for name, cell in zip(names, cells, strict=True)]
            heading = [passage.trail or "the table", *_texts_before(passage, index, SentenceForm.HEADING)][-1]
            text = f"In {heading.lower()}, {', and '.join(facts[1:])}"
    return f"{text}." if text[-1:].isalnum() or text.endswith("%") else text


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.split("|")]


def _long_words(text: str) -> list[str]:
    return [word for word in words(text) if word.isalpha() and len(word) > STEM_LETTERS]
