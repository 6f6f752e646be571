"""The ways onto the student page: a pass, the class link, a staff login, or the sample course in a demo."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from api.pages import OUR_SCRIPT_RUNS, notice, page, public
from api.student import visitors
from courses import access
from courses.models import Course
from courses.services.course import sample
from courses.services.course.courses import UnknownCourse, find_course
from courses.services.students import class_links, links
from courses.services.students.links import Pass
from ragcore.stages.admit import LONGEST

PATIENCE_SECONDS = 90  # enough for the first question, which loads the models
MOST_MODEL_CALLS = 4  # to rewrite, to expand, to judge and to write


@require_safe
@xframe_options_exempt  # a site that frames it must hold the pass, and so has nothing to gain by a trick
@public
def by_pass(request: HttpRequest, token: str) -> HttpResponse:
    try:
        return _conversation(request, links.open_pass(token), token)
    except links.PassRefused as error:
        return notice(request, _("Not available"), str(error), status=403)


@require_safe
@xframe_options_exempt
@public
def by_class_link(request: HttpRequest, secret: str) -> HttpResponse:
    if link := class_links.open_link(secret=secret):
        return _as_visitor(request, link.course, link.pk)
    return notice(request, _("Not available"), links.class_link_is_gone(), status=404)


@require_safe
@public
def by_code(request: HttpRequest, code: str) -> HttpResponse:
    try:
        course: Course | None = find_course(code)
    except UnknownCourse:
        course = None
    if course and links.is_open_to_anyone(course):
        return _as_visitor(request, course)
    if not request.user.is_authenticated:
        return redirect_to_login(request.get_full_path(), reverse("admin:login"))
    if course is None or course not in access.staffed_courses(request.user):
        return notice(request, _("Not available"), _("You are not on the staff of a course with this code."), 404)
    preview = links.preview_pass(course, request.user)
    return _conversation(request, preview, preview.issue()[0])


def _as_visitor(request: HttpRequest, course: Course, class_link: int | None = None) -> HttpResponse:
    name = visitors.name_of(request)
    held = links.visitor_pass(course, name, class_link)
    response = _conversation(request, held, held.issue()[0], visitor=name)
    visitors.remember(request, response, name)
    return response


def _conversation(request: HttpRequest, held: Pass, token: str, visitor: str = "") -> HttpResponse:
    slowest = round(max((provider.timeout for provider in settings.ASKCOURSE_PROVIDERS.values()), default=0))
    context = {
        "course": held.course,
        "holder": held.holder,
        "token": token,
        "visitor": visitor,
        "suggestions": sample.QUESTIONS if held.course.is_sample else (),
        "longest_question": LONGEST,
        "patience_seconds": PATIENCE_SECONDS + MOST_MODEL_CALLS * slowest,
        "retention_days": settings.ASKCOURSE_RETENTION_DAYS,
    }
    return page(request, "student/page", context, policy=OUR_SCRIPT_RUNS)
