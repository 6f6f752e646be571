"""The questions that students passed on, and the staff's replies."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from courses.admin.pages.approved import add_address
from courses.admin.support.scoping import course_page, ids, search_words, who
from courses.models import Course, RoutingOutcome, StaffMessage, StaffQuestion
from courses.services.review import staff_questions
from ragcore import InvalidInput

THREADS_A_PAGE = 20


def shown(questions: QuerySet[StaffQuestion]) -> list[tuple[StaffQuestion, list[RoutingOutcome]]]:
    """Each with the conversation before it, as _thread.html needs them."""
    threads = list(questions.select_related("outcome__detail", "outcome__turn").prefetch_related("messages"))
    before = staff_questions.conversations_before([thread.outcome for thread in threads])
    return [(thread, before[thread.outcome_id]) for thread in threads]


def view(request: HttpRequest, course: Course) -> HttpResponse:
    questions, sought = staff_questions.of_course(course).order_by("-updated_at", "-pk"), search_words(request)
    if (state := request.GET.get("state", "")) in StaffQuestion.State.values:
        questions = questions.filter(state=state)
    if sought:
        saying = StaffMessage.objects.filter(text__icontains=sought).values("question")
        questions = questions.filter(Q(outcome__question__icontains=sought) | Q(pk__in=saying))
    page = Paginator(questions, THREADS_A_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "sought": sought, "state": state, "states": StaffQuestion.State.choices}
    return course_page(request, course, "threads", "sent to you", threads=shown(page.object_list), **context)  # type: ignore[arg-type]


@require_POST
def reply_view(request: HttpRequest, course: Course) -> HttpResponse:
    threads, review = (reverse(f"admin:courses_course_{name}", args=[course.pk]) for name in ("threads", "review"))
    back = threads if "in_list" in request.POST else review
    try:
        if "distress" in request.POST:
            _reply_to_distress(request, course)
            return redirect(back)
        question = get_object_or_404(staff_questions.of_course(course), pk__in=ids([request.POST.get("question", "")]))
        unseen = [one for seen in ids([request.POST.get("seen", "")]) for one in question.messages.all()[seen:]]
        has_news = any(message.by != who(request) for message in unseen)
        if "dismiss" not in request.POST:
            staff_questions.reply_to(question, request.POST.get("reply", ""), who(request))
        elif has_news:
            raise InvalidInput("This question got a new message while you were reading, so it was not dismissed.")
        else:
            staff_questions.dismiss(question)
    except InvalidInput as error:
        messages.error(request, str(error))
        return redirect(back)
    done = "The student is told that it is closed." if "dismiss" in request.POST else "Your reply is sent."
    messages.success(request, format_html('{} <a href="{}#thread-{}">See the thread</a>.', done, threads, question.pk))
    if has_news:
        messages.warning(request, "That thread got a new message while you were writing. Please read it.")
    if "approve" in request.POST:
        return redirect(add_address(question.outcome))
    return redirect(back if has_news or back == threads else f"{back}#sent")


def _reply_to_distress(request: HttpRequest, course: Course) -> None:
    outcome = get_object_or_404(course.outcomes.filter(distress=True), pk__in=ids([request.POST["distress"]]))
    staff_questions.reply_to_any(outcome, request.POST.get("reply", ""), who(request))
    messages.success(request, "The student will see your reply if they open the course's page again.")
