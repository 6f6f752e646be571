from dataclasses import replace

from pydantic import Field

from ragcore import Candidate, Options, Reranked, Reranker, RerankRequest, terms


class DiverseOptions(Options):
    penalty: float = Field(0.95, ge=0, le=1, description="The share of its score that an exact repeat loses.")


class DiverseReranker(Reranker):
    """The built-in reranker, but it marks down a passage that repeats a better one."""

    name = "diverse"
    Options = DiverseOptions
    builds_on = [("reranker", "cross-encoder")]

    def warm_up(self) -> None:
        self._built_in = self.setup.component("reranker", "cross-encoder")

    def rerank(self, request: RerankRequest) -> list[Reranked]:
        # Those of earlier calls have their scores, so they count as the better ones.
        better = [self._terms(candidate) for candidate in request.earlier]
        results = list(self._built_in.rerank(replace(request, earlier=())))
        for index in sorted(range(len(results)), key=lambda index: -results[index].score):
            own = self._terms(request.candidates[index])
            repeated = max((len(own & other) / max(len(own), 1) for other in better), default=0.0)
            score = results[index].score * (1 - self.options.penalty * repeated**2)
            results[index] = replace(results[index], score=score)
            better.append(own)
        return results

    def _terms(self, candidate: Candidate) -> set[str]:
        return set(terms(candidate.passage.text, self.setup.language))
