"""Passages on their way to an answer."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ragcore.text.english.coherence import standing_alone
from ragcore.values.documents import Locator
from ragcore.values.passages import Material, Passage

OMISSION = " […] "


@dataclass(frozen=True)
class Candidate:
    """A retrieved passage. No stage overwrites another's score."""

    position: int
    passage: Passage
    material: Material
    retrieved: Mapping[str, float] = field(default_factory=dict)  # by retriever
    similarity: float = 0.0  # cosine with the question
    sentence_similarities: tuple[float, ...] = ()  # the same for each sentence, if the embedder gives them
    coverage: float = 0.0  # share of the question's terms that it holds, by IDF
    fused: float = 0.0  # 1 for a passage that every retriever puts first
    intent_match: int = 0  # 1 if it is of the kind that the question asks for, such as an example; -1 if plainly not
    preference_match: int = 0  # 1 if the question names its material's week or chapter, -1 if it names another
    prior: float = 0.0  # the order before reranking, on a logit scale
    rerank: float | None = None  # None if the reranker did not read it
    focus: tuple[float, ...] = ()  # the reranker's weight on each sentence, if it gives any
    relevance: float | None = None  # the final order, on a logit scale
    share: float = 0.0  # the softmax of relevance: how likely it is to be the one that answers
    heading_coverage: float = 0.0  # as `coverage`, for the headings that it stands under
    place: int = 0  # how many passages of its material come before it
    chances: tuple[float, ...] = ()  # the reranker's, that each sentence is part of the answer, if it gives any

    @property
    def closest(self) -> float:
        """The cosine of its closest sentence. A passage on several subjects is far from each as a whole."""
        return max(self.sentence_similarities, default=self.similarity)


@dataclass(frozen=True)
class Excerpt:
    """The sentences of a passage that go into the context."""

    candidate: Candidate
    weights: Mapping[int, float]  # by place in the passage: how likely each kept sentence is to hold the answer

    @property
    def runs(self) -> list[tuple[str, Locator]]:
        return self.candidate.passage.runs(self.weights)

    @property
    def text(self) -> str:
        return OMISSION.join(text for text, _ in self.runs)

    @property
    def locator(self) -> Locator:
        return self.candidate.passage.sentences[max(self.weights, key=self.weights.__getitem__)].locator

    def completed(self, indexes: Iterable[int]) -> set[int]:
        """These sentences, and the excerpt's others that they need in order to make sense."""
        return standing_alone(self.candidate.passage, indexes) & self.weights.keys()
