"""A query scorer says, before any search, how well posed a question is for the course: from 0 to 100."""

from pydantic import Field

from ragcore import Options, QueryConfidence, QueryScorer, ScoreRequest


class StarterOptions(Options):
    enough: int = Field(2, ge=1, description="The fewest terms in a clear question.")


class StarterQueryScorer(QueryScorer):
    """Counts the question's terms that the course uses."""

    name = "starter"
    Options = StarterOptions

    def score(self, request: ScoreRequest) -> QueryConfidence:
        asked = set(request.query.terms)
        known = [term for term in asked if len(request.course.positions_with(term))]
        return QueryConfidence(
            100 * len(known) / max(len(asked), self.options.enough),
            reasons=[f"The course uses {len(known)} of the question's {len(asked)} terms."],
        )
