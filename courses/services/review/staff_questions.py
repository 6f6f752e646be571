"""Questions that students pass on to the staff, and the staff's replies."""

from django.db.models import QuerySet
from django.utils import timezone

from courses.models import Course, RoutingOutcome, StaffQuestion
from ragcore import InvalidInput
from ragcore.text.cleaning import clean_text


def send_to_staff(outcome: RoutingOutcome) -> StaffQuestion:
    """Sending it again changes nothing."""
    return StaffQuestion.objects.get_or_create(outcome=outcome)[0]


def of_course(course: Course) -> QuerySet[StaffQuestion]:
    return StaffQuestion.objects.filter(outcome__course=course).select_related("outcome")


def replies_for(course: Course, student_pseudonym: str) -> QuerySet[StaffQuestion]:
    """One student's questions that have a reply, the latest reply first. An unnamed student has none."""
    replied = of_course(course).filter(outcome__student=student_pseudonym, replied_at__isnull=False)
    return replied.order_by("-replied_at") if student_pseudonym else replied.none()


def waiting(course: Course) -> QuerySet[StaffQuestion]:
    return of_course(course).filter(replied_at=None, dismissed=False).order_by("pk")


def reply_to(question: StaffQuestion, text: str) -> None:
    if not (text := clean_text(text).strip()):
        raise InvalidInput("The reply is empty.")
    question.reply, question.replied_at = text, timezone.now()
    question.save(update_fields=["reply", "replied_at"])


def dismiss(question: StaffQuestion) -> None:
    question.dismissed = True
    question.save(update_fields=["dismissed"])
