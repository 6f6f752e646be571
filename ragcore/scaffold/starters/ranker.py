"""A ranker turns the other components' scores into an order. What it does not override follows those scores."""

from pydantic import Field

from ragcore import Options, Ranker, RankRequest


class StarterOptions(Options):
    headings: float = Field(2.0, ge=0, le=20, description="How much a heading that names the subject counts.")


class StarterRanker(Ranker):
    """Has the reranker start with passages that are close in meaning and stand under a fitting heading."""

    name = "starter"
    Options = StarterOptions

    def first_order(self, request: RankRequest) -> list[float]:
        # The built-in order is self.setup.component("ranker", "linear").first_order(request).
        return [
            10 * candidate.closest + 5 * candidate.coverage + self.options.headings * candidate.heading_coverage
            for candidate in request.candidates
        ]
