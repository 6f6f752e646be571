"""How the pipeline reaches whatever keeps a course: a database, or memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Protocol

import numpy as np

from ragcore.extension.contracts import Embedder
from ragcore.index.course_view import CourseView
from ragcore.index.snapshot import Snapshot
from ragcore.llm.wallet import Wallet
from ragcore.values.answer import Answer, Reply
from ragcore.values.approved import Approved
from ragcore.values.query import PastQuestion, QueryConfidence


@dataclass(frozen=True)
class OpenCourse:
    view: CourseView
    snapshot: Snapshot
    embedder: Embedder  # the one that made the snapshot's vectors, whatever is configured now
    term: date | None = None  # a day in the middle of its term, if the staff gave one


@dataclass(frozen=True, eq=False)
class CachedAnswer:
    key: str
    signature: str  # shared by the entries that may serve each other's rewordings; empty for a refusal
    question: str
    reply: Reply
    query_confidence: QueryConfidence
    vector: np.ndarray | None


class AnswerCache(Protocol):
    def get(self, key: str) -> CachedAnswer | None: ...

    def closest(self, signature: str, vector: np.ndarray, least: float, most: int) -> Sequence[CachedAnswer]:
        """So many entries whose questions have at least that cosine with the vector, the closest first."""

    def count_hit(self, key: str) -> None: ...

    def claim(self, key: str, seconds: float) -> bool:
        """Say that this caller is working the answer out, for so long at most. False while another is."""

    def release(self, key: str) -> None:
        """Drop a claim that did not end in `put`."""

    def put(self, entry: CachedAnswer, hours: float, size: int) -> None:
        """Keep the entry that long, and the course within `size` entries."""


class CourseStore(Protocol):
    """One course, as one caller may see it at one moment."""

    @property
    def fingerprint(self) -> str:
        """Differs between courses, and changes with the content and with what the caller may see."""

    @property
    def now(self) -> datetime:
        """The moment that the question is asked at, in the course's time zone."""

    @property
    def cache(self) -> AnswerCache | None: ...

    @property
    def wallet(self) -> Wallet: ...

    def earlier_questions(self, most: int) -> Sequence[str]:
        """The latest that this caller asked in this conversation, as they were resolved, oldest first."""

    def earlier_quotes(self, most: int) -> Sequence[str]:
        """What so many of its latest answers cited. Never to be shown: a material may have been hidden since."""

    def approved(self) -> Sequence[Approved]:
        """Those that the caller may be given now, the newest first."""

    def open(self) -> OpenCourse | None:
        """None if the caller can see no passage."""

    def similar_questions(self, vector: np.ndarray) -> Sequence[PastQuestion]: ...

    def record(self, answer: Answer) -> None: ...
