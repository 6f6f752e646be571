"""An evidence scorer gives the chance, from 0 to 1, that an answer from the context is right. It decides refusals."""

from pydantic import Field

from ragcore import EvidenceConfidence, EvidenceRequest, EvidenceScorer, Options


class StarterOptions(Options):
    wording: float = Field(0.3, ge=0, le=1, description="The weight of shared terms; the rest is the reranker's.")


class StarterEvidenceScorer(EvidenceScorer):
    """Trusts the best passage as far as the reranker does, and as it holds the question's terms."""

    name = "starter"
    Options = StarterOptions

    def score(self, request: EvidenceRequest) -> EvidenceConfidence:
        best, wording = request.ranked[0], self.options.wording
        features = {"rerank": best.rerank or 0.0, "coverage": best.coverage}
        probability = (1 - wording) * features["rerank"] + wording * features["coverage"]
        return EvidenceConfidence(min(probability, 1.0), features)
