"""All that a course keeps about one student, as JSON."""

from collections import defaultdict
from typing import Any

from courses.models import Course, RoutingOutcome
from courses.services.privacy.erasure import adopted_wordings, questions_of
from courses.services.review.staff_questions import replies_in_one
from courses.storage import vectors
from courses.storage.outcomes import pseudonym
from ragcore.text.question_keys import normalised


def export_student(course: Course, user: str) -> dict[str, Any]:
    outcomes = questions_of(course, user)
    adopted, evaluated = adopted_wordings(course, outcomes), _evaluated_answers(course)
    questions = [
        _question(outcome)
        | {
            "adopted": normalised(outcome.question) in adopted,
            "evaluated_answers": evaluated.get(outcome.pk, []),
        }
        for outcome in outcomes.select_related("detail", "staff_question", "turn").order_by("pk")
    ]
    return {"course": course.code, "user": user, "pseudonym": pseudonym(course, user), "questions": questions}


def _question(outcome: RoutingOutcome) -> dict[str, Any]:
    detail, sent = getattr(outcome, "detail", None), getattr(outcome, "staff_question", None)
    return {
        "id": str(outcome.answer_id),
        "asked_at": outcome.created_at,
        "conversation": outcome.conversation,
        "question": outcome.question,
        "as_typed": outcome.turn.question if hasattr(outcome, "turn") else "",
        "status": outcome.status,
        "reason": outcome.reason,
        "distress": outcome.distress,
        "confidence": outcome.confidence,
        "answer": detail.answer if detail else "",
        "citations": detail.citations if detail else [],
        "reasons": detail.reasons if detail else [],
        "errors": [step["error"] for step in detail.errors] if detail else [],
        "vector": vectors.from_bytes(detail.vector).tolist() if detail and detail.vector else [],
        "correct": outcome.vote,
        "rating": outcome.rating,
        "comment": detail.comment if detail else "",
        "label": outcome.label,
        "sent_to_staff_at": sent.created_at if sent else None,
        "staff_reply": replies_in_one(sent),
        "messages": list(sent.messages.values("from_staff", "text", "support", "created_at")) if sent else [],
    }


def _evaluated_answers(course: Course) -> dict[int, list[str]]:
    answers: dict[int, list[str]] = defaultdict(list)
    for result in course.evaluations.values_list("result", flat=True).iterator():
        for row in result.get("changed", []):
            if "outcome" in row:
                answers[row["outcome"]] += [row["current"]["answer"], row["proposed"]["answer"]]
    return answers
