from pydantic import Field

from ragcore import Candidate, Options, Reranker, RerankRequest, sigmoid, terms


class DiverseOptions(Options):
    penalty: float = Field(0.95, ge=0, le=1, description="The share of its score that an exact repeat loses.")


class DiverseReranker(Reranker):
    """Marks down a passage that repeats a better one, so that the next one adds something."""

    name = "diverse"
    Options = DiverseOptions

    def rerank(self, request: RerankRequest) -> list[float]:
        # Candidates come a few at a time. Those of earlier calls have their scores, so they count as the better ones.
        better = [self._terms(candidate) for candidate in request.earlier]
        scores = {}
        for candidate in sorted(request.candidates, key=_match, reverse=True):
            own = self._terms(candidate)
            repeated = max((len(own & other) / max(len(own), 1) for other in better), default=0.0)
            scores[candidate.position] = _match(candidate) * (1 - self.options.penalty * repeated**2)
            better.append(own)
        return [scores[candidate.position] for candidate in request.candidates]

    def _terms(self, candidate: Candidate) -> set[str]:
        return set(terms(candidate.passage.text, self.setup.language))


def _match(candidate: Candidate) -> float:
    """From 0 to 1: how close it is to the question, in meaning and in wording."""
    return sigmoid(8 * (candidate.closest + candidate.coverage - 0.8))
