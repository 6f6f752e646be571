"""A reranker says how likely each candidate is to answer the question: from 0 to 1."""

from pydantic import Field

from ragcore import Candidate, Options, Reranker, RerankRequest, sigmoid


class StarterOptions(Options):
    wording: float = Field(0.5, ge=0, le=1, description="The weight of shared words; the rest goes to meaning.")


class StarterReranker(Reranker):
    """Weighs the words that a passage shares with the question against its closeness in meaning."""

    name = "starter"
    Options = StarterOptions

    def rerank(self, request: RerankRequest) -> list[float]:
        return [self.score(request.question, candidate) for candidate in request.candidates]

    def score(self, question: str, candidate: Candidate) -> float:
        # A model of your own would read `question` and `candidate.passage.search_text` here.
        match = self.options.wording * candidate.coverage + (1 - self.options.wording) * candidate.closest
        return sigmoid(16 * (match - 0.4))
