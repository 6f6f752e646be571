"""A retriever indexes a course's passages, and finds the candidates for a question."""

import json
import math
from dataclasses import dataclass

from pydantic import Field

from ragcore import Hit, IndexRequest, Options, Retriever, SearchIndex, SearchRequest, terms


class StarterOptions(Options):
    rarity: float = Field(1.0, ge=0, le=4, description="How much more a rare term counts; 0 counts all alike.")


class StarterRetriever(Retriever):
    """Finds the passages that hold the question's rarest terms."""

    name = "starter"
    Options = StarterOptions

    def build(self, request: IndexRequest) -> None:
        holders: dict[str, list[int]] = {}
        for position, passage in enumerate(request.corpus.passages):
            for term in set(terms(passage.search_text, request.corpus.language)):
                holders.setdefault(term, []).append(position)
        (request.folder / "holders.json").write_text(json.dumps(holders))

    def open(self, request: IndexRequest) -> SearchIndex:
        # This may run in another process than `build`, so it relies on the folder alone.
        return TermIndex(json.loads((request.folder / "holders.json").read_text()), self.options.rarity)


@dataclass(frozen=True)
class TermIndex:
    holders: dict[str, list[int]]  # the positions of the passages that hold each term
    rarity: float

    def search(self, request: SearchRequest) -> list[Hit]:
        scores: dict[int, float] = {}
        passages = request.allowed.sum()
        for term in dict.fromkeys(request.terms):
            # The index holds hidden passages too. Leave them out before counting or cutting the list.
            positions = [position for position in self.holders.get(term, ()) if request.allowed[position]]
            for position in positions:
                scores[position] = scores.get(position, 0.0) + math.log(1 + passages / len(positions)) ** self.rarity
        hits = [Hit(position, score) for position, score in scores.items()]
        return sorted(hits, key=lambda hit: -hit.score)[: request.limit]
