"""Pairs of a question and an answered one, each marked with whether the answer serves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import numpy as np

from plugins.inference import Role, choose_model, load_encoder
from ragcore import Answered, Setup, terms
from ragcore.evaluation.cases import Case, holds
from training.question_sets import Labelled

FOLDER = Path(__file__).with_name("rewordings")
KEPT_OUT = 4  # every so many lines fit the weights instead
RIVALS = 8  # the closest questions of a course that have another answer
DRAWN_RIVALS = 2
DRAWS_A_LINE = 8
WITHOUT_ANSWER = 0.2  # as when refused questions are grouped
_OPENINGS = ("hi", "hey", "quick q,", "can you tell me", "sorry but", "hello professor,", "i was wondering")
_CLOSINGS = ("thanks", "pls", "in this class", "for this course", "again")
_OFTEN_LEFT_OUT = ("the", "a", "an", "is", "are", "do", "does")


@dataclass(frozen=True)
class Pair:
    question: str
    known: Answered
    matches: bool


@dataclass(frozen=True)
class Line:
    known: Answered
    rewordings: Sequence[str]
    near_misses: Sequence[str]

    @property
    def pairs(self) -> list[Pair]:
        return [Pair(text, self.known, text in self.rewordings) for text in [*self.rewordings, *self.near_misses]]


def english_lines(*, for_training: bool) -> list[Line]:
    return [line for number, line in enumerate(read_lines("english")) if bool(number % KEPT_OUT) == for_training]


def read_lines(name: str) -> list[Line]:
    rows = (line.split(" | ") for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines())
    return [
        Line(Answered(question, answer), same.split(" ; "), other.split(" ; "))
        for question, answer, same, other in rows
    ]


@dataclass(frozen=True)
class Neighbours:
    """A question, and those of its course that have evidence to stand as an answer, the closest first."""

    asked: Labelled
    others: Sequence[Case]

    def pair(self, other: Case, answer: str) -> Pair:
        return Pair(self.asked.case.question, Answered(other.question, answer), self.is_twin(other))

    def is_twin(self, other: Case) -> bool:
        return set(other.evidence) == set(self.asked.case.evidence)

    def is_rival(self, other: Case) -> bool:
        """Evidence that only overlaps settles nothing either way."""
        return not any(holds(a, b) or holds(b, a) for a in self.asked.case.evidence for b in other.evidence)


def neighbours(questions: Sequence[Labelled], setup: Setup) -> Iterator[Neighbours]:
    encoder, courses = load_encoder(choose_model(setup, Role.EMBEDDER)), defaultdict(list)
    for question in questions:
        if question.case.evidence or not question.case.answerable:
            courses[question.folder].append(question)
    for own in courses.values():
        vectors = encoder.encode([question.case.question for question in own], questions=True)
        for asked, similarities in zip(own, vectors @ vectors.T, strict=True):
            closest = (own[place] for place in np.argsort(-similarities, kind="stable")[: 3 * RIVALS])
            yield Neighbours(asked, [other.case for other in closest if other is not asked and other.case.evidence])


def drawn_pairs(around: Sequence[Neighbours], lines: Sequence[Line], chance: Random) -> list[list[Pair]]:
    """Those of one question stay together, so that a step sees what tells them apart."""
    groups = [list(_from_course(one, chance)) for one in around]
    groups += [list(_from_line(line, chance)) for line in lines for _ in range(DRAWS_A_LINE)]
    return [[_perhaps_unanswered(pair, chance) for pair in group] for group in groups if group]


def _from_course(around: Neighbours, chance: Random) -> Iterator[Pair]:
    case, rivals = around.asked.case, list(filter(around.is_rival, around.others))[:RIVALS]
    twins = list(filter(around.is_twin, around.others))[:1]
    drawn = rivals[:1] + chance.sample(rivals[1:], min(DRAWN_RIVALS - 1, len(rivals[1:])))
    yield from (around.pair(other, chance.choice(other.evidence)) for other in [*twins, *drawn])
    if around.asked.style == "tidy" and case.evidence and chance.random() < 0.5:
        known = Answered(case.question, chance.choice(case.evidence))
        yield Pair(_typed(case.question, chance), known, True)
        if changed := _about_something_else(case, rivals, chance):
            yield Pair(_typed(changed, chance) if chance.random() < 0.6 else changed, known, False)


def _from_line(line: Line, chance: Random) -> Iterator[Pair]:
    original, miss = line.known.question, chance.choice(line.near_misses)
    first, second = chance.sample(list(line.rewordings), 2)
    known = replace(line.known, question=chance.choice([original, original, second]))
    yield Pair(first, known, True)
    yield Pair(_typed(miss, chance) if chance.random() < 0.5 else miss, known, False)
    if chance.random() < 0.5:
        yield Pair(_typed(original, chance), replace(known, question=second), True)
    else:
        yield Pair(chance.choice([original, first]), Answered(miss, ""), False)


def _perhaps_unanswered(pair: Pair, chance: Random) -> Pair:
    return replace(pair, known=Answered(pair.known.question, "")) if chance.random() < WITHOUT_ANSWER else pair


def _subject_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[A-Za-z]{4,}", text) if terms(word, "en")]


def _about_something_else(case: Case, rivals: Sequence[Case], chance: Random) -> str:
    """The question with one word changed for one of a neighbour's."""
    own, said = _subject_words(case.question)[-3:], set(terms(" ".join([case.question, *case.evidence]), "en"))
    theirs = (word for rival in rivals[:3] for word in _subject_words(rival.question)[-2:])
    new = [word for word in theirs if said.isdisjoint(terms(word, "en"))]
    return case.question.replace(chance.choice(own), chance.choice(new), 1) if own and new else ""


def _typed(question: str, chance: Random) -> str:
    """As a student in a hurry might type it."""
    text = question.lower().rstrip("?") if chance.random() < 0.8 else question
    if chance.random() < 0.3 and (long := [word for word in _subject_words(text) if len(word) > 5]):
        word = chance.choice(long)
        at = chance.randrange(1, len(word) - 1)
        text = text.replace(word, word[:at] + word[at + 1] + chance.choice(["", word[at]]) + word[at + 2 :], 1)
    if chance.random() < 0.3:
        text = " ".join(word for word in text.split() if word not in _OFTEN_LEFT_OUT or chance.random() < 0.3)
    opening = [chance.choice(_OPENINGS)] * (chance.random() < 0.25)
    return " ".join([*opening, text, *[chance.choice(_CLOSINGS)] * (chance.random() < 0.15)])
