"""The review queue: one page of all that needs a person."""

from django.contrib import messages
from django.core import signing
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from courses.admin.pages.answering import threads
from courses.admin.pages.approved import add_address
from courses.admin.support.scoping import course_page, ids
from courses.models import Course, RoutingOutcome
from courses.services.review import approved, conflicts, grouping, review, staff_questions
from ragcore import InvalidInput

GROUPS_A_PAGE = 15
SHOWN = 20
SETTLE = "settle"
_DRAW = signing.Signer(salt="askcourse.sample")  # so that only a question that was drawn can be labelled as drawn


def view(request: HttpRequest, course: Course) -> HttpResponse:
    groups, drawn = review.troubled_groups(course), review.next_in_sample(course)
    sent, held = staff_questions.waiting(course), approved.held_back(course)
    differing = conflicts.open_conflicts(course)
    return course_page(
        request,
        course,
        "review",
        "review",
        distress=review.in_distress(course).prefetch_related("staff_question__messages")[:SHOWN],
        distress_count=review.in_distress(course).count(),
        drawn=drawn,
        ticket=drawn and _DRAW.sign(str(drawn.pk)),
        sampled=review.sampled(course).count(),
        sent=threads.shown(sent[:SHOWN]),
        sent_count=sent.count(),
        held=[(answer, approved.standing(answer)) for answer in held[:SHOWN]],
        held_count=held.count(),
        conflicts=differing[:SHOWN],
        conflict_count=differing.count(),
        groups=Paginator(groups, GROUPS_A_PAGE).get_page(request.GET.get("page")),
        cut_at=grouping.LATEST if sum(group.size for group in groups) >= grouping.LATEST else None,
    )


def _back(course: Course, part: str) -> HttpResponse:
    return redirect(f"{reverse('admin:courses_course_review', args=[course.pk])}#{part}")


@require_POST
def sample_view(request: HttpRequest, course: Course) -> HttpResponse:
    try:
        pk = _DRAW.unsign(request.POST.get("ticket", ""))
    except signing.BadSignature:
        messages.error(request, "That question was not drawn for the spot check.")
    else:
        _label(request, course.outcomes.filter(pk=pk), drawn=True)
    return _back(course, "")


@require_POST
def label_view(request: HttpRequest, course: Course) -> HttpResponse:
    outcomes = course.outcomes.filter(pk__in=ids(request.POST.get("outcomes", "").split()))
    if request.POST.get("label") == SETTLE:
        messages.success(request, f"Taken off the queue: {review.settle(outcomes)}.")
    else:
        _label(request, outcomes)
    return _back(course, "troubled")


def _label(request: HttpRequest, outcomes: QuerySet[RoutingOutcome], *, drawn: bool = False) -> None:
    verdict = request.POST.get("label", "")
    try:
        if drawn:
            review.label(outcomes, verdict, drawn=True)
        else:
            review.label_in_queue(outcomes, verdict)
    except InvalidInput as error:
        messages.error(request, str(error))
        return
    if outcome := outcomes.first():
        note = format_html(
            '“{}” is marked: {}. <a href="{}">Change that</a>, or <a href="{}">write an approved answer</a>.',
            outcome.question[:100],
            outcome.get_label_display().lower(),
            reverse("admin:courses_routingoutcome_change", args=[outcome.pk]),
            add_address(outcome),
        )
        messages.success(request, note)


@require_POST
def conflict_view(request: HttpRequest, course: Course) -> HttpResponse:
    conflicts.dismiss(course, ids([request.POST.get("conflict", "")]))
    return _back(course, "conflicts")
