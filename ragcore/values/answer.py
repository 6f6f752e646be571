"""What a question comes to: the reply that a student reads, and the record of how it was reached."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum
from typing import Any

import numpy as np

from ragcore.extension.contracts import Usage
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.candidates import Candidate
from ragcore.values.documents import Locator
from ragcore.values.query import Level, QueryConfidence, Route
from ragcore.values.trace import Trace

FIXED_PASSAGES = 6


class Status(StrEnum):
    ANSWERED = "answered"
    CAVEAT = "caveat"
    REFUSED = "refused"


class Reason(StrEnum):
    """Why a reply is no answer."""

    UNSURE = "unsure"
    NOT_COVERED = "not-covered"
    SMALL_TALK = "small-talk"
    NEEDS_DETAIL = "needs-detail"
    NO_MATERIALS = "no-materials"


NO_QUESTION = (Reason.SMALL_TALK, Reason.NEEDS_DETAIL)  # these count neither as questions nor as refusals
LEVELS = {Status.ANSWERED: Level.HIGH, Status.CAVEAT: Level.MEDIUM, Status.REFUSED: Level.LOW}
RISKS = {Status.ANSWERED: Level.LOW, Status.CAVEAT: Level.MEDIUM, Status.REFUSED: Level.HIGH}


@dataclass(frozen=True)
class Reference:
    """Text of a material, with where it stands."""

    source: int
    material: str
    title: str
    text: str
    locator: Locator
    scores: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def to(cls, candidate: Candidate, text: str, locator: Locator) -> "Reference":
        material = candidate.material
        return cls(material.id, material.name, material.title or material.name, text, locator)

    @classmethod
    def scored(cls, candidate: Candidate) -> "Reference":
        own = {name: getattr(candidate, name) for name in ("similarity", "coverage", "fused", "rerank", "relevance")}
        scores = {name: round(score, 4) for name, score in {**candidate.retrieved, **own}.items() if score is not None}
        return replace(cls.to(candidate, candidate.passage.text, candidate.passage.locator), scores=scores)

    def as_dict(self, text_key: str | None = "text", **more: object) -> dict[str, Any]:
        fields = {"material": self.material, "title": self.title} | ({text_key: self.text} if text_key else {})
        return fields | {"locator": self.locator.as_dict()} | ({"scores": self.scores} if self.scores else {}) | more


Link = Callable[[Reference], str]


@dataclass(frozen=True)
class Conflict:
    """Two sources that differ on what was asked."""

    later: Reference
    later_date: date | None
    earlier: Reference
    earlier_date: date | None


@dataclass(frozen=True)
class Reply:
    """The part of an answer that the cache keeps."""

    status: Status
    text: str
    note: str = ""
    confidence: float = 0.0
    citations: Sequence[Reference] = ()
    context: Sequence[Reference] = ()
    related: Sequence[Reference] = ()
    ranked: Sequence[Reference] = ()
    rounds: int = 0
    features: Mapping[str, float] = field(default_factory=dict)  # the evidence scorer's
    usage: Mapping[str, Usage] = field(default_factory=dict)  # paid tokens that it first took, by operation
    conflicts: Sequence[Conflict] = ()
    reason: Reason | None = None

    @property
    def context_tokens(self) -> int:
        return sum(estimate_tokens(excerpt.text) for excerpt in self.context)

    @property
    def fixed_tokens(self) -> int:
        """What a context of six whole passages would have taken."""
        return sum(estimate_tokens(passage.text) for passage in self.ranked[:FIXED_PASSAGES])


def _verdict(status: Status, confidence: float) -> dict[str, Any]:
    return {"confidence": round(confidence, 3), "level": LEVELS[status], "risk": RISKS[status]}


@dataclass(frozen=True, eq=False)
class Findings:
    """The result of a search."""

    passages: Sequence[Reference]
    status: Status
    confidence: float
    trace: Trace

    def as_dict(self, *, link: Link = lambda reference: "") -> dict[str, Any]:
        return {
            "passages": [passage.as_dict(url=link(passage)) for passage in self.passages],
            **_verdict(self.status, self.confidence),
            "degraded": list(self.trace.degraded),
            "timing_ms": self.trace.timing_ms(),
        }


@dataclass(frozen=True, eq=False)
class Answer:
    question: str
    reply: Reply
    route: Route
    query_confidence: QueryConfidence
    trace: Trace
    cache_hit: str = ""  # "exact" or "near"
    vector: np.ndarray | None = None
    id: uuid.UUID = field(default_factory=uuid.uuid4)
    from_staff: bool = False  # an approved answer
    usage: Mapping[str, Usage] = field(default_factory=dict)  # paid tokens spent on this answer, by operation
    support: str = ""  # for a student in distress
    matched_question: str = ""  # the one that staff answered
    similar_questions: Sequence[str] = ()  # that have approved answers, and may be what was meant

    def as_dict(self, *, explain: bool = False, link: Link = lambda reference: "") -> dict[str, Any]:
        reply, spent = self.reply, self.usage.values()
        quotes = reply.reason is Reason.UNSURE
        answer = {
            "id": str(self.id),
            "status": reply.status,
            "reason": reply.reason or "",
            "answer": reply.text,
            "note": reply.note,
            "support": self.support,
            **_verdict(reply.status, reply.confidence),
            "citations": [citation.as_dict("quote", url=link(citation)) for citation in reply.citations],
            "related": [
                page.as_dict(None, quote=page.text if quotes else "", url=link(page)) for page in reply.related
            ],
            "context": [excerpt.as_dict() for excerpt in reply.context],
            "route": {
                "action": self.route.action,
                "query_confidence": round(self.query_confidence.score),
                "reasons": [*self.query_confidence.reasons, self.route.reason],
            },
            "cached": bool(self.cache_hit),
            "from_staff": self.from_staff,
            "matched_question": self.matched_question,
            "similar_questions": list(self.similar_questions),
            "k": len(reply.context),
            "iterations": 0 if self.cache_hit else reply.rounds,
            "degraded": list(self.trace.degraded),
            "cost": {
                "input_tokens": sum(usage.input_tokens for usage in spent),
                "output_tokens": sum(usage.output_tokens for usage in spent),
                "usd": round(sum((usage.usd or 0.0 for usage in spent), 0.0), 6),
            },
            "timing_ms": self.trace.timing_ms(),
        }
        if explain:
            answer |= {"trace": self.trace.steps, "ranked": [passage.as_dict() for passage in reply.ranked]}
        return answer
