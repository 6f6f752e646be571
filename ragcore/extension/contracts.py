"""The contracts of the components that answer a question. Each method takes one request, which may gain fields."""

import collections.abc
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from ragcore.extension.component import Component
from ragcore.index.corpus import Corpus
from ragcore.index.course_view import CourseView
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.candidates import Candidate, Excerpt
from ragcore.values.documents import Locator
from ragcore.values.passages import Passage
from ragcore.values.query import Level, PastQuestion, Query, QueryConfidence, Route


@dataclass(frozen=True)
class Usage:
    """Tokens spent on a paid model. Without `usd`, the site's prices apply."""

    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None


@dataclass(frozen=True)
class Prompt:
    instructions: str  # the system message
    text: str  # the user message: whatever students or materials wrote goes here
    most_tokens: int = 256  # in the reply


class LanguageModel(Protocol):
    """The course's language model, for one question. Its calls are counted for you: leave them out of `usage`.

    A call raises LimitReached if the course cannot afford it, and Unavailable if the provider fails.
    """

    cut_short: bool  # the latest reply ran out of tokens

    def fits(self, prompt: Prompt) -> bool:
        """Whether it fits the model's context, and the tokens that the question has left."""

    def complete(self, prompt: Prompt) -> str: ...

    def stream(self, prompt: Prompt) -> collections.abc.Generator[str, None, None]:
        """The reply, in pieces as they arrive. Closing it stops the model."""


@dataclass(frozen=True)
class ScoreRequest:
    query: Query
    course: CourseView
    history: Sequence[PastQuestion] = ()


class QueryScorer(Component, ABC):
    @abstractmethod
    def score(self, request: ScoreRequest) -> QueryConfidence: ...


@dataclass(frozen=True)
class RouteRequest:
    confidence: QueryConfidence
    level: Level
    cached: bool  # a valid cache entry is at hand
    may_expand: bool
    question: str = ""  # as it stands alone, after any follow-up is resolved


class Router(Component, ABC):
    @abstractmethod
    def route(self, request: RouteRequest) -> Route: ...


@dataclass(frozen=True)
class EmbedRequest:
    texts: Sequence[str]
    questions: bool = False  # some models embed questions and passages differently


@dataclass(frozen=True)
class EmbedPassagesRequest:
    passages: Sequence[Passage]


class Embedder(Component, ABC):
    @property
    def model(self) -> str:
        """Names whatever decides the vectors. When it changes, passages are embedded again."""
        return f"{self.name} {self.options.model_dump_json()}"

    @property
    def max_tokens(self) -> int:
        return 512

    def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    @abstractmethod
    def embed(self, request: EmbedRequest) -> np.ndarray:
        """One row a text."""

    def embed_passages(self, request: EmbedPassagesRequest) -> Sequence[np.ndarray]:
        """For each passage, a row for its `search_text`. A further row a sentence is optional, and ranks better."""
        return [
            vector[None] for vector in np.asarray(self.embed(EmbedRequest([p.search_text for p in request.passages])))
        ]

    def message_weights(self) -> Mapping[str, Sequence[float]]:
        """A logistic regression on its vectors that tells distress and small talk from questions. It loads nothing."""
        return {}


@dataclass(frozen=True, eq=False)
class SearchRequest:
    text: str
    terms: Sequence[str]
    vector: np.ndarray | None  # of unit length; None if the embedder failed
    allowed: np.ndarray  # True at each position that may be returned
    limit: int


class Hit(NamedTuple):
    position: int
    score: float


class SearchIndex(Protocol):
    def search(self, request: SearchRequest) -> Sequence[Hit]:
        """At most `limit` allowed passages, best first."""


@dataclass(frozen=True)
class IndexRequest:
    corpus: Corpus
    folder: Path  # this retriever's own
    # 32 hexadecimal digits: the same in `build`, `open` and `discard` on every machine, and new with other passages.
    index_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    in_use: Callable[[], bool] = field(default_factory=lambda: lambda: True)  # False once it may have been discarded


@dataclass(frozen=True)
class DiscardRequest:
    index_id: str


class Retriever(Component, ABC):
    index_version: ClassVar[int] = 1  # raise it when `build` writes something else, and indexes are built again

    def build(self, request: IndexRequest) -> None:
        """Write into the folder whatever `open` should not have to work out again."""

    @abstractmethod
    def open(self, request: IndexRequest) -> SearchIndex: ...

    def discard(self, request: DiscardRequest) -> None:
        """Delete what is kept of this index outside its folder, if anything is. `warm_up` is not called first."""


@dataclass(frozen=True)
class RerankRequest:
    question: str
    candidates: Sequence[Candidate]
    earlier: Sequence[Candidate] = ()  # those that were reranked for this question already


@dataclass(frozen=True)
class Reranked:
    score: float  # 0 to 1
    focus: Sequence[float] = ()  # optional: a weight of 0 or more for each sentence of the passage
    chances: Sequence[float] = ()  # or better: for each, the chance that it is part of the passage's answer


class Reranker(Component, ABC):
    @property
    def stops_early(self) -> bool:
        """True to be given one or two candidates a call, and only while the ranker wants more read."""
        return False

    @abstractmethod
    def rerank(self, request: RerankRequest) -> Sequence[float | Reranked]:
        """A score from 0 to 1 for each candidate, in the order given."""


@dataclass(frozen=True)
class EvidenceRequest:
    query: Query
    course: CourseView
    ranked: Sequence[Candidate]  # best first, never empty
    context: Sequence[Excerpt]
    thresholds: Sequence[float] = ()  # the confidences at which the verdict changes
    model: LanguageModel | None = None  # None if the course has none


@dataclass(frozen=True)
class EvidenceConfidence:
    """The chance, from 0 to 1, that an answer from this context is right."""

    probability: float
    features: Mapping[str, float] = field(default_factory=dict)
    tokens_read: int = 0  # by a local model
    usage: Usage = Usage()


class EvidenceScorer(Component, ABC):
    @abstractmethod
    def score(self, request: EvidenceRequest) -> EvidenceConfidence: ...


@dataclass(frozen=True)
class GenerateRequest:
    query: Query
    context: Sequence[Excerpt]  # best first, never empty
    model: LanguageModel | None = None  # None if the course has none


@dataclass(frozen=True)
class Quote:
    excerpt: Excerpt
    text: str  # word for word from the excerpt's passage
    locator: Locator | None = None  # by default the excerpt's


@dataclass(frozen=True)
class Generation:
    text: str
    quotes: Sequence[Quote]
    usage: Usage = Usage()

    @classmethod
    def joined(cls, parts: Sequence["Generation"]) -> "Generation":
        """The texts with a space between them, and each quotation once, in the order of its first use."""
        quotes = [quote for part in parts for quote in part.quotes]
        distinct = [quote for place, quote in enumerate(quotes) if quote not in quotes[:place]]
        return cls(" ".join(part.text for part in parts), distinct)


class Generator(Component, ABC):
    @abstractmethod
    def generate(self, request: GenerateRequest) -> Generation: ...

    def stream(self, request: GenerateRequest) -> Iterator[Generation]:
        """Optional: the answer a sentence at a time, each with its quotations. If there is none, it is extractive."""
        yield self.generate(request)

    def answer_or_decline(self, request: GenerateRequest) -> Generation | None:
        """Optional: for evidence too doubtful to quote, in a course with a language model. None keeps the refusal."""
        return None
