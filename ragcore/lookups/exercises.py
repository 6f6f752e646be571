"""Finds the numbered exercises in a text."""

from collections.abc import Iterator
from dataclasses import replace

from ragcore.lookups.lines import Line
from ragcore.text.english import structure as english
from ragcore.values.passages import SentenceForm


def exercises_in(lines: Iterator[Line], is_assigned: bool) -> Iterator[tuple[str, list[Line]]]:
    """Each runs to the next, or to a heading. A bare number counts in an assignment, or among exercises."""
    number, own, is_labelled = "", list[Line](), False
    for line in (piece for whole in lines for piece in _cut_at_labels(whole)):
        label = english.EXERCISE_LABEL.match(line.text)
        counts = (is_assigned or english.EXERCISES.search(line.heading)) and not (number and is_labelled)
        item = english.ITEM_LABEL.match(line.text) if counts and line.form is not SentenceForm.CODE else None
        if label or item or line.form is SentenceForm.HEADING or english.SOLUTION.match(line.text):
            if number:
                yield number, own
            number, own, is_labelled = (
                english.exercise_number(found) if (found := label or item) else "",
                [],
                bool(label),
            )
        own.append(line)
    if number:
        yield number, own


def _cut_at_labels(line: Line) -> Iterator[Line]:
    """Lines such as "2.1 …" and "2.2 …" are one paragraph to Markdown."""
    first = line.first
    for sentence in line.sentences[1:]:
        if english.EXERCISE_LABEL.match(sentence.text) or english.ITEM_LABEL.match(sentence.text):
            yield replace(line, first=first, last=sentence.first - 1)
            first = sentence.first
    yield replace(line, first=first)
