"""A question as the pipeline understands it, its confidence before retrieval, and the route that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from ragcore.text.english.intent import Intent


class Level(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    def at_least(self, other: "Level") -> bool:
        order = list(Level)
        return order.index(self) >= order.index(other)


@dataclass(frozen=True, eq=False)
class Query:
    text: str  # with its spelling mended
    glossed: str  # and with the course's own words for its synonyms and acronyms added
    terms: Sequence[str]
    search_terms: Sequence[str]  # those, and the terms of its glosses
    weights: Mapping[str, float]  # each term's share of the question, by IDF
    intent: Intent
    preferences: Mapping[str, int]  # "in week 5" is {"week": 5}
    vector: np.ndarray | None  # None if the embedder failed


@dataclass(frozen=True)
class QueryConfidence:
    """How well posed a question is for this course, from 0 to 100."""

    score: float
    reasons: Sequence[str] = ()
    features: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class PastQuestion:
    """An earlier question of the course that is close in meaning to the present one."""

    similarity: float
    success: float  # 1 or 0 where it was labelled or refused, else its evidence confidence
    relevance: float  # its best passage's reranker score
    same_student: bool


class Action(StrEnum):
    USE_CACHE = "use-cache"
    STANDARD = "retrieve-standard"
    EXPANDED = "retrieve-expanded"
    AGGRESSIVE = "retrieve-aggressive"


@dataclass(frozen=True)
class Route:
    action: Action
    reason: str
    limit: int = 0  # candidates to retrieve
    expand: bool = False
    cache_hours: float = 6
    escalation: "Route | None" = None  # taken once if the evidence is weak

    def at_least(self, limit: int) -> "Route":
        """This route, widened if need be to yield so many candidates."""
        return replace(
            self, limit=max(self.limit, limit), escalation=self.escalation and self.escalation.at_least(limit)
        )


STANDARD_ROUTE = Route(Action.STANDARD, "The standard route stands in for a part that failed.", limit=10)
NO_SEARCH = Route(Action.STANDARD, "There is nothing to search.")
