"""Writes down what a question came to, and what it cost."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.crypto import salted_hmac

from courses.components import prices_for
from courses.models import Course, OutcomeDetail, RoutingOutcome, SourceConflict
from courses.models.outcomes import OPERATIONS
from courses.storage import vectors
from ragcore import Usage
from ragcore.index.atomic_folders import digest
from ragcore.llm.query_expansion import EXPANSION
from ragcore.stages.follow_up import FOLLOW_UP
from ragcore.text.cleaning import clean_text
from ragcore.values.answer import Answer, Conflict

_BOOKED_AS = {FOLLOW_UP: "retrieval", EXPANSION: "retrieval"}


def pseudonym(course: Course, user: str) -> str:
    """Stands for a student in one course. Without the site's secret key it cannot be traced back."""
    return _keyed("student", course.pk, user) if user else ""


def conversation_key(course: Course, user: str, conversation: str) -> str:
    return _keyed("conversation", course.pk, user, conversation) if conversation else ""


def _keyed(purpose: str, *parts: object) -> str:
    return salted_hmac(f"askcourse.{purpose}", digest(parts), algorithm="sha256").hexdigest()[:32]


def record(
    answer: Answer, course: Course, model: str, *, student: str, conversation: str, trial: bool, arm: str, setup: str
) -> None:
    reply, timing = answer.reply, answer.trace.timing_ms()
    outcome = RoutingOutcome(
        answer_id=answer.id,
        course=course,
        trial=trial,
        arm=arm,
        setup=setup,
        student=student,
        conversation=conversation,
        question=answer.question,
        status=reply.status,
        reason=reply.reason or "",
        distress=bool(answer.support),
        action=answer.route.action,
        cache_hit=answer.cache_hit,
        from_staff=answer.from_staff,
        degraded=bool(answer.trace.degraded),
        query_confidence=answer.query_confidence.score,
        confidence=reply.confidence,
        relevance=reply.ranked[0].scores.get("rerank", 0.0) if reply.ranked else 0.0,
        k=len(reply.context),
        rounds=0 if answer.cache_hit else reply.rounds,
        total_ms=timing["total"],
        **_accounts(answer, course),
    )
    detail = OutcomeDetail(
        outcome=outcome,
        model=model,
        sources=sorted({reference.source for reference in [*reply.context, *reply.ranked[:1]]}),
        vector=None if answer.vector is None else vectors.to_bytes(answer.vector),
        answer=reply.text,
        citations=[citation.as_dict("quote") for citation in reply.citations],
        reasons=[*answer.query_confidence.reasons, answer.route.reason],
        query_features=dict(answer.query_confidence.features),
        evidence_features=dict(reply.features),
        degraded=answer.trace.degraded,
        errors=[
            {key: clean_text(str(step[key]))[:500] for key in ("stage", "component", "error")}
            for step in answer.trace.steps
            if "error" in step
        ],
        timing_ms=timing,
        usage={operation: asdict(usage) for operation, usage in answer.usage.items()},
        local_tokens=dict(answer.trace.local_tokens),
    )
    with transaction.atomic():
        outcome.save(force_insert=True)
        detail.save(force_insert=True)
    for conflict in () if answer.cache_hit else reply.conflicts:
        _note(conflict)


def _note(conflict: Conflict) -> None:
    later, earlier = conflict.later, conflict.earlier
    with suppress(IntegrityError):  # a material was removed in this very moment
        SourceConflict.objects.update_or_create(
            later_id=later.source,
            earlier_id=earlier.source,
            quotes_digest=digest([later.text, earlier.text]),
            defaults={
                "later_quote": later.text,
                "later_date": conflict.later_date,
                "earlier_quote": earlier.text,
                "earlier_date": conflict.earlier_date,
            },
        )


def _accounts(answer: Answer, course: Course) -> dict[str, Any]:
    reply, spent = answer.reply, answer.usage.values()
    accounts = {
        "input_tokens": sum(usage.input_tokens for usage in spent),
        "output_tokens": sum(usage.output_tokens for usage in spent),
        "usd": sum(usage.usd or 0.0 for usage in spent),
        "context_tokens": reply.context_tokens,
        "fixed_tokens": reply.fixed_tokens,
        "saved_usd": _saved_usd(answer, course),
    }
    for operation in OPERATIONS:
        paid = [usage for name, usage in answer.usage.items() if _BOOKED_AS.get(name, name) == operation]
        tokens = sum(usage.input_tokens + usage.output_tokens for usage in paid)
        accounts[f"{operation}_tokens"] = answer.trace.local_tokens[operation] + tokens
        accounts[f"{operation}_usd"] = sum(usage.usd or 0.0 for usage in paid)
    return accounts


def _saved_usd(answer: Answer, course: Course) -> float:
    reply = answer.reply
    if answer.cache_hit:
        return sum(usage.usd or 0.0 for usage in reply.usage.values())
    if not reply.usage.get("generation", Usage()).usd:
        return 0.0
    return (reply.fixed_tokens - reply.context_tokens) * prices_for(course).input / 1000
