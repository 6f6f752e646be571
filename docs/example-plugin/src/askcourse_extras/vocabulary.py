from pydantic import Field

from ragcore import Options, QueryConfidence, QueryScorer, ScoreRequest


class VocabularyOptions(Options):
    together: float = Field(0.5, ge=0, le=1, description="The weight of the terms standing in one passage.")


class VocabularyScorer(QueryScorer):
    """Judges a question by the course's own terms, so it works alike in every language."""

    name = "vocabulary"
    Options = VocabularyOptions

    def score(self, request: ScoreRequest) -> QueryConfidence:
        known = 0.0
        held: dict[int, float] = {}  # by passage: the share of the question that it holds
        for term, weight in request.query.weights.items():
            positions = request.course.positions_with(term)  # never of passages that the student may not see
            known += weight if len(positions) else 0.0
            for position in positions:
                held[position] = held.get(position, 0.0) + weight
        together = max(held.values(), default=0.0)
        score = (1 - self.options.together) * known + self.options.together * together
        return QueryConfidence(
            min(100 * score, 100.0),
            reasons=[f"The course uses {known:.0%} of the question's terms, and one passage holds {together:.0%}."],
            features={"known": known, "together": together},
        )
