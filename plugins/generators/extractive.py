"""Answers with the material's own sentences: those likeliest to hold the answer, for their length."""

import itertools
from collections.abc import Sequence

from pydantic import Field

import ragcore
from ragcore import Excerpt, GenerateRequest, Generation, Generator, Quote, SentenceForm, terms, words

ENOUGH = 0.99  # of the context's weight
ENOUGH_ALONE = 0.95  # for the first thought, since whatever follows a plain answer blurs it
LEAST_GAIN = 0.012  # of that weight, for each 100 characters added to an answer of the usual length
USUAL_LENGTH = 450  # a shorter answer grows more readily, and a longer one less
NEW_PASSAGE, OMISSION = 200, 50
SAME_SECTION, OTHER_SECTION = 0.008, 0.04
OTHER_ITEM = 0.08  # a row or an item of a list says nothing about the one beside it
LEAST_LEAD_IN = 0.15  # it brings all that it introduces, so it has to be likely itself
SURE = 0.8  # with a sentence this likely, only other likely ones are added
BESIDE_THE_SURE = 0.05


class ExtractiveGenerator(Generator):
    name = "extractive"

    class Options(ragcore.Options):
        longest: int = Field(850, ge=50, le=8000, description="Characters after which no further sentence is added.")

    def generate(self, request: GenerateRequest) -> Generation:
        quotes, paragraphs = [], []
        for excerpt, indexes in zip(request.context, self._choose(request.context), strict=True):
            if indexes:
                indexes -= _in_other_sections(excerpt, indexes, set(request.query.terms), self.setup.language)
                quotes += _quotes(excerpt, indexes)
                paragraphs.append(Excerpt(excerpt.candidate, dict.fromkeys(indexes, 0.0)).text)
        # A lone "}" or "☐" would be a citation that shows nothing.
        return Generation("\n\n".join(paragraphs), [quote for quote in quotes if words(quote.text)] or quotes)

    def _choose(self, context: Sequence[Excerpt]) -> list[set[int]]:
        total = sum(sum(excerpt.weights.values()) for excerpt in context) or 1.0
        thoughts = [
            (number, excerpt.completed([index]))
            for number, excerpt in enumerate(context)
            for index, weight in excerpt.weights.items()
            if weight >= LEAST_LEAD_IN or not excerpt.candidate.passage.leads_in(index)
        ]
        chosen: list[set[int]] = [set() for _ in context]
        chosen[0] = context[0].completed([max(context[0].weights, key=context[0].weights.__getitem__)])
        weight, length = _weight(context[0], chosen[0]), _length(context[0], chosen[0])
        least = BESIDE_THE_SURE if max(context[0].weights.values()) >= SURE else 0.0
        is_settled = weight >= ENOUGH_ALONE * total
        while not is_settled and weight < ENOUGH * total:
            additions = [
                (_weight(context[number], new) / (size + _jump(chosen[number], new)), number, new, size)
                for number, thought in thoughts
                if (new := thought - chosen[number])
                and length + (size := _length(context[number], new)) <= self.options.longest
                and _weight(context[number], new)
                >= max(least, total * _least_weight(context[number], chosen[number], new))
            ]
            gain, number, new, size = max(additions, key=lambda addition: addition[0], default=(0.0, 0, set(), 0))
            if not new or 100 * gain < LEAST_GAIN * total * (length / USUAL_LENGTH) ** 2:
                break
            chosen[number] |= new
            weight, length = weight + _weight(context[number], new), length + size
        return [
            _bridged(excerpt, _with_whole_lists(excerpt, indexes))
            for excerpt, indexes in zip(context, chosen, strict=True)
        ]


def _in_other_sections(excerpt: Excerpt, indexes: set[int], asked: set[str], language: str) -> set[int]:
    """Where the question names the section of some rows, which is their unnamed first cell, the rows of the others."""
    passage = excerpt.candidate.passage
    forms = {index: passage.sentences[index].form for index in indexes}
    first_cells = {index: passage.sentence_text(index).partition("|")[0] for index in indexes}
    headers = [first_cells[index] for index in indexes if forms[index] is SentenceForm.COLUMNS]
    rows = {i: frozenset(terms(first_cells[i], language)) for i in indexes if forms[i] is SentenceForm.TABLE_ROW}
    if headers != [""] or len(set(rows.values())) == len(rows):
        return set()
    shared = frozenset.intersection(*rows.values())
    unnamed = {index for index, section in rows.items() if section - shared and not (section - shared) & asked}
    return unnamed if any(section - shared and section - shared <= asked for section in rows.values()) else set()


def _quotes(excerpt: Excerpt, indexes: set[int]) -> list[Quote]:
    """None runs on into another section, since its locator can name only one."""
    passage, section, sections = excerpt.candidate.passage, 0, []
    for before, sentence in itertools.pairwise([passage.sentences[0], *passage.sentences]):
        section += sentence.form is SentenceForm.HEADING and before.form is not SentenceForm.HEADING
        sections.append(section)
    groups = itertools.groupby(sorted(indexes), key=sections.__getitem__)
    return [Quote(excerpt, text, locator) for _, group in groups for text, locator in passage.runs(group)]


def _weight(excerpt: Excerpt, indexes: set[int]) -> float:
    return sum(excerpt.weights[index] for index in indexes)


def _length(excerpt: Excerpt, indexes: set[int]) -> int:
    return sum(len(excerpt.candidate.passage.sentence_text(index)) + 1 for index in indexes)


def _least_weight(excerpt: Excerpt, chosen: set[int], new: set[int]) -> float:
    """Another section is about something else, so however short its sentence is, it has to be a real contender."""
    sentences = excerpt.candidate.passage.sentences
    if sentences[max(new)].form in (SentenceForm.TABLE_ROW, SentenceForm.LIST_ITEM) and chosen:
        return OTHER_ITEM
    quoted = {sentences[index].locator.heading for index in chosen}
    return SAME_SECTION if sentences[max(new)].locator.heading in quoted else OTHER_SECTION


def _jump(chosen: set[int], new: set[int]) -> int:
    """What a break in the quotation costs a reader, in characters."""
    if not chosen:
        return NEW_PASSAGE
    return 0 if any(index - 1 in chosen or index + 1 in chosen for index in new) else OMISSION


def _with_whole_lists(excerpt: Excerpt, indexes: set[int]) -> set[int]:
    """A lead-in that came along with one row or item does not bring all the others."""
    return indexes | excerpt.completed(index for index in indexes if not excerpt.candidate.passage.leads_in(index))


def _bridged(excerpt: Excerpt, indexes: set[int]) -> set[int]:
    """A short sentence between two chosen ones reads better than a mark of omission."""
    between = (index for index in excerpt.weights if {index - 1, index + 1} <= indexes)
    return indexes | {index for index in between if _length(excerpt, {index}) <= 80}
