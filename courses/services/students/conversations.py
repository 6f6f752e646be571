"""A student's conversations on the page: kept for the retention period, shown again, and deleted at their word."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Max, Min, QuerySet
from django.utils import timezone

from courses.models import RoutingOutcome, Turn
from courses.services.privacy import erasure
from courses.services.students import citations
from courses.services.students.links import Pass
from courses.storage.approved import live_approved
from courses.storage.outcomes import conversation_key, pseudonym
from courses.storage.visible import visible_to
from ragcore.stages.approved import STAFF_ROUTE
from ragcore.text.cleaning import clean_text
from ragcore.values.approved import Approved

ONGOING = timedelta(hours=1)
_NOT_SHOWN = {"context", "route", "cost", "timing_ms"}


@dataclass(frozen=True)
class Conversation:
    id: str
    first_question: str
    last_asked_at: datetime

    @property
    def is_ongoing(self) -> bool:
        return timezone.now() - self.last_asked_at < ONGOING


def keep(conversation: str, question: str, answer: Mapping[str, Any]) -> None:
    Turn.objects.create(
        outcome=RoutingOutcome.objects.only("pk").get(answer_id=answer["id"]),
        conversation=conversation,
        question=clean_text(question),
        answer={name: value for name, value in answer.items() if name not in _NOT_SHOWN},
    )


def conversations_of(held: Pass) -> list[Conversation]:
    """The latest first."""
    spans = _turns(held).values("conversation").annotate(first=Min("pk"), last=Max("outcome__created_at"))
    questions = dict(Turn.objects.filter(pk__in=spans.values("first")).values_list("pk", "question"))
    return [
        Conversation(span["conversation"], questions.get(span["first"], ""), span["last"])
        for span in spans.order_by("-last")
    ]


def turns_of(held: Pass, conversation: str, origin: str) -> list[tuple[Turn, dict[str, Any] | None]]:
    """Each with its answer and new links; or with None, if what the answer rested on may no longer be shown."""
    turns = _turns(held).filter(conversation=conversation).select_related("outcome__detail").order_by("pk")
    visible = visible_to(held.caller, held.course).materials
    approved = live_approved(held.course, held.caller, visible)
    return [(turn, _shown_again(turn, visible, approved, origin)) for turn in turns]


def delete(held: Pass, conversation: str) -> None:
    key = conversation_key(held.course, held.user, conversation)
    erasure.erase_questions(held.course, erasure.questions_of(held.course, held.user).filter(conversation=key))


def _turns(held: Pass) -> QuerySet[Turn]:
    """Those past the retention period are left out even while they wait for the daily erasure."""
    since = timezone.now() - timedelta(days=settings.ASKCOURSE_RETENTION_DAYS)
    return Turn.objects.filter(outcome__student=pseudonym(held.course, held.user), outcome__created_at__gte=since)


def _still_approved(turn: Turn, approved: set[str]) -> bool:
    """The answer to several questions may hold an approved one for each."""
    text, parts = turn.answer["answer"], turn.outcome.detail.reasons.count(STAFF_ROUTE.reason)
    if turn.answer["from_staff"] and parts <= 1:
        return text in approved
    return sum(f"\n\n{one}\n\n" in f"\n\n{text}\n\n" for one in approved) >= parts


def _shown_again(
    turn: Turn, visible: Collection[int], approved: Sequence[Approved], origin: str
) -> dict[str, Any] | None:
    answer = turn.answer
    cited, related = (citations.renewed(answer[part], visible, origin) for part in ("citations", "related"))
    used = turn.outcome.detail.sources if cited else []
    if len(cited) < len(answer["citations"]) or any(version not in visible for version in used):
        return None
    if not _still_approved(turn, {one.text for one in approved}):
        return None
    wordings = {wording for one in approved for wording in one.questions}
    return answer | {
        "citations": cited,
        "related": related,
        "matched_question": "\n".join(filter(wordings.__contains__, answer.get("matched_question", "").split("\n"))),
        "similar_questions": [question for question in answer.get("similar_questions", ()) if question in wordings],
    }
