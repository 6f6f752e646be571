"""Questions that students pass on to the staff. Each is a thread, in which both may write."""

import itertools
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from courses.components import pipeline_for
from courses.models import Course, RoutingOutcome, StaffQuestion
from ragcore import InvalidInput
from ragcore.text.cleaning import clean_text

State = StaffQuestion.State
LONGEST_MESSAGE = 2000  # of a student
MOST_UNANSWERED = 5  # a student's messages in a row
MOST_EARLIER = 10


def send_to_staff(outcome: RoutingOutcome) -> StaffQuestion:
    """Sending it again changes nothing."""
    return StaffQuestion.objects.get_or_create(outcome=outcome)[0]


def of_course(course: Course) -> QuerySet[StaffQuestion]:
    return StaffQuestion.objects.filter(outcome__course=course).select_related("outcome")


def of_student(course: Course, student_pseudonym: str) -> QuerySet[StaffQuestion]:
    """The one that changed last comes first. An unnamed student has none."""
    own = of_course(course).filter(outcome__student=student_pseudonym).prefetch_related("messages")
    return own.order_by("-updated_at") if student_pseudonym else own.none()


def all_waiting() -> QuerySet[StaffQuestion]:
    """Those in which the student has the last word, of every course."""
    return StaffQuestion.objects.filter(state=State.WAITING)


def waiting(course: Course) -> QuerySet[StaffQuestion]:
    """The oldest first."""
    return (of_course(course) & all_waiting()).order_by("pk")


def reply_to(question: StaffQuestion, text: str, by: str = "") -> None:
    """A student in distress then counts as seen."""
    if not (text := clean_text(text).strip()):
        raise InvalidInput("The reply is empty.")
    with transaction.atomic():
        _lock(question)
        _add(question, text, from_staff=True, by=by)
        RoutingOutcome.objects.filter(pk=question.outcome_id, distress=True).update(settled=True)


def reply_to_any(outcome: RoutingOutcome, text: str, by: str = "") -> StaffQuestion:
    """To any question, passed on or not."""
    with transaction.atomic():
        reply_to(question := send_to_staff(outcome), text, by)
    return question


def write_to_staff(outcome: RoutingOutcome, text: str) -> StaffQuestion:
    """Passes the question on with the student's own message, or adds that to its thread."""
    if not 0 < len(text := clean_text(text).strip()) <= LONGEST_MESSAGE:
        raise InvalidInput(f"A message has 1 to {LONGEST_MESSAGE:,} characters.")
    support = pipeline_for(outcome.course).support_for(text)
    with transaction.atomic():
        _lock(question := send_to_staff(outcome))
        if question.state == State.DISMISSED:
            raise InvalidInput("The staff have closed this question.")
        latest = question.messages.reverse().values_list("from_staff", flat=True)[:MOST_UNANSWERED]
        if len(latest) == MOST_UNANSWERED and not any(latest):
            raise InvalidInput("Please wait for the staff's reply before you write more.")
        _add(question, text, from_staff=False, support=support)
    return question


def _lock(question: StaffQuestion) -> None:
    """So that the state follows the last message, when both sides write at once."""
    try:
        question.refresh_from_db(from_queryset=StaffQuestion.objects.select_for_update())
    except StaffQuestion.DoesNotExist:
        raise InvalidInput("This question has just been erased.") from None


def _add(question: StaffQuestion, text: str, *, from_staff: bool, by: str = "", support: str = "") -> None:
    if question.messages.values_list("text", "from_staff").last() == (text, from_staff):
        return  # a double click, or a request that was sent again
    question.messages.create(text=text, from_staff=from_staff, by=by, support=support)
    if support:
        RoutingOutcome.objects.filter(pk=question.outcome_id).update(distress=True, settled=False, alerted=False)
    question.state = State.REPLIED if from_staff else State.WAITING
    question.save(update_fields=["state", "updated_at"])


def dismiss(question: StaffQuestion) -> None:
    """The student is told, and can write no more in it. A reply opens it again."""
    question.state = State.DISMISSED
    question.save(update_fields=["state", "updated_at"])


def replies_in_one(question: StaffQuestion | None) -> str:
    return "\n\n".join(message.text for message in question.messages.all() if message.from_staff) if question else ""


def conversations_before(outcomes: Sequence[RoutingOutcome]) -> dict[int, list[RoutingOutcome]]:
    """By each one's id: the latest questions that came before it in its conversation, in order."""
    keys = {outcome.conversation for outcome in outcomes} - {""}  # each is keyed to its course and student
    asked = RoutingOutcome.objects.filter(conversation__in=keys).select_related("detail", "turn")
    rows = asked.defer("detail__vector", "turn__answer").order_by("conversation", "pk")
    by_key = {key: list(group) for key, group in itertools.groupby(rows, key=lambda row: row.conversation)}
    return {
        outcome.pk: [row for row in by_key.get(outcome.conversation, ()) if row.pk < outcome.pk][-MOST_EARLIER:]
        for outcome in outcomes
    }
