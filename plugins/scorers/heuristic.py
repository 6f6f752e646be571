"""Query confidence: a weighted mean of how a question is worded, how it fits the course, and how its like has fared."""

from typing import Self

from pydantic import Field, model_validator

import ragcore
from plugins.scorers.query_parts import historical_part, lexical_part, semantic_part
from ragcore import QueryConfidence, QueryScorer, ScoreRequest


class HeuristicScorer(QueryScorer):
    name = "heuristic"

    class Options(ragcore.Options):
        lexical: float = Field(0.4, ge=0, le=1, description="The weight of the question's wording.")
        semantic: float = Field(0.4, ge=0, le=1, description="The weight of its fit to the course's vocabulary.")
        historical: float = Field(0.2, ge=0, le=1, description="The weight of how similar questions have fared.")
        keywords: tuple[str, ...] = Field((), description="Technical terms, beyond those in the materials' headings.")

        @model_validator(mode="after")
        def _weighted(self) -> Self:
            if not self.lexical + self.semantic:
                raise ValueError("lexical and semantic may not both be 0")
            return self

    def score(self, request: ScoreRequest) -> QueryConfidence:
        parts = {
            "lexical": lexical_part(request, self.options.keywords),
            "semantic": semantic_part(request, self.options.keywords),
            "historical": historical_part(request.history),
        }
        available = {name: part for name, part in parts.items() if part is not None}
        weights = {name: getattr(self.options, name) for name in available}
        scores = {name: min(max(part.score, 0.0), 100.0) for name, part in available.items()}
        return QueryConfidence(
            min(sum(weights[name] * scores[name] for name in available) / sum(weights.values()), 100.0),
            [reason for part in available.values() for reason in part.reasons],
            scores | {name: value for part in available.values() for name, value in part.features.items()},
        )
