"""The contract of a matcher."""

from typing import Any

import numpy as np

from ragcore.config.stage_options import MatchingOptions
from ragcore.extension.checks import checked_scores
from ragcore.extension.component import Kind
from ragcore.extension.matcher_contract import Answered, MatchRequest
from ragcore.testing import samples
from ragcore.testing.contract import Contract, check_threads

GIVEN = MatchingOptions().give
KNOWN = (Answered("Where is the exam held?", "In the hall."), Answered("Are lectures recorded?", ""))
DIFFERENT = (
    ("When is lab 2 due?", "When is lab 3 due?"),
    ("Which notes are allowed?", "Which notes are not allowed?"),
    ("How do I convert Celsius to Fahrenheit?", "How do I convert Fahrenheit to Celsius?"),
    ("What is C++?", "What is C#?"),
)


def _chances(component: Any, question: str, *known: Answered) -> np.ndarray:
    return np.array(checked_scores(component.match(MatchRequest(question, known)), len(known), 0, 1))


class MatcherContract(Contract):
    _kind = Kind.MATCHER

    def test_each_question_matches_itself_alone(self) -> None:
        for known in KNOWN:
            given = (_chances(self.build(), known.question, *KNOWN) >= GIVEN).tolist()
            assert given == [other is known for other in KNOWN], f"for {known.question!r} it matched {given} of {KNOWN}"

    def test_near_misses_do_not_match(self) -> None:
        component = self.build()
        for one, other in [*DIFFERENT, *map(reversed, DIFFERENT)]:
            (chance,) = _chances(component, one, Answered(other, "See the course's page."))
            assert chance < GIVEN, f"{one!r} would get the answer to {other!r}"

    def test_several_threads_share_one_instance(self) -> None:
        component, questions = self.build(), [*samples.QUESTIONS, *samples.NON_LATIN_QUESTIONS.values()]
        check_threads(lambda question: _chances(component, question, *KNOWN), questions)
