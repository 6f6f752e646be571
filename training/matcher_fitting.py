"""Fits the weights that turn the matcher's reading and the questions' closeness into a chance."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from plugins.fitted import COURSE_MODEL, MULTILINGUAL, Features
from plugins.matchers.learned import LearnedMatcher
from ragcore import MatchRequest, Setup
from training.matcher_pairs import Neighbours, Pair, english_lines, neighbours, read_lines
from training.question_sets import Labelled
from training.regression import fit_logistic

RIVALS = slice(2, 8, 4)  # staff approve answers to only some questions, so seldom to the very closest
RISING = ("reading", "similarity", "similarity with answer")


def fit_matching(held_out: Sequence[Labelled], setup: Setup) -> dict[str, Features]:
    in_courses = [pair for around in neighbours(held_out, setup) for pair in _closest(around)]
    english = [pair for line in english_lines(for_training=False) for pair in line.pairs]
    lines = read_lines("other-languages")
    others = [pair for line in lines for pair in line.pairs]
    # Neighbouring lines are mostly in one language, so each gives the other questions that are plainly different.
    for line, following in itertools.pairwise(lines):
        for one, other in ((line, following), (following, line)):
            others += [Pair(pair.question, other.known, False) for pair in one.pairs]
    return {
        COURSE_MODEL: _fitted([*in_courses, *english], setup),
        MULTILINGUAL: _fitted(others, replace(setup, language="mul")),
    }


def _closest(around: Neighbours) -> Iterator[Pair]:
    twins, rivals = (list(filter(kind, around.others)) for kind in (around.is_twin, around.is_rival))
    if around.asked.style != "tidy":
        yield from (around.pair(other, other.evidence[0]) for other in [*twins[:1], *rivals[RIVALS]])


def _fitted(pairs: Iterable[Pair], setup: Setup) -> Features:
    matcher = LearnedMatcher(setup=setup)
    read = [
        (row, pair) for pair in pairs for row in matcher.features(MatchRequest(pair.question, [pair.known])).values()
    ]
    rows, matches = [row for row, _ in read], [pair.matches for _, pair in read]
    return fit_logistic(rows, matches, rising=RISING)
