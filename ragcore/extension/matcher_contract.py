"""The contract of a matcher, which says whether the answer to an earlier question serves a new one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from ragcore.extension.component import Component


@dataclass(frozen=True)
class Answered:
    question: str
    answer: str  # empty if it has none yet


@dataclass(frozen=True)
class MatchRequest:
    question: str
    known: Sequence[Answered]  # never empty; it can be every wording of a course's approved answers


class Matcher(Component, ABC):
    @abstractmethod
    def match(self, request: MatchRequest) -> Sequence[float]:
        """For each that is known, the chance from 0 to 1 that its answer is the answer to the question."""
