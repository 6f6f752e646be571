"""From a staff member's launch to the admin: out of the frame, and at first through a choice of account and course."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.contrib import admin, auth, messages
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_http_methods, require_POST

from api.lti.protocol import AGAIN, LOGIN_LIFE
from api.lti.steps import require_our_own_page, step, telling_refusals
from api.pages import origin_of, page
from courses import access
from courses.admin.pages.access.signin import LimitedLoginForm
from courses.admin.support.scoping import ids
from courses.models import Course, LtiPlatform, Membership
from courses.services.accounts import colleagues, lti, lti_staff
from courses.services.accounts.lti import Launch, LaunchRefused
from courses.services.students import links
from ragcore import InvalidInput

STAFF_SESSION = timedelta(hours=12)  # after which the LMS has to vouch for them again
TIME_TO_CHOOSE = timedelta(minutes=30)
_SALT = "askcourse.lti.staff"
_HELD = "lti_ticket"  # in the session


@dataclass(frozen=True)
class _Ticket:
    """A verified launch, signed for the pages that follow it."""

    launch: Launch
    nonce: str
    text: str

    @classmethod
    def issue(cls, launch: Launch) -> "_Ticket":
        nonce = secrets.token_hex(16)
        return cls(launch, nonce, signing.dumps([vars(launch) | {"platform": launch.platform.pk}, nonce], salt=_SALT))

    @classmethod
    def read(cls, text: str, life: timedelta) -> "_Ticket":
        try:
            facts, nonce = signing.loads(text, salt=_SALT, max_age=life)
            return cls(Launch(**facts | {"platform": LtiPlatform.objects.get(pk=facts["platform"])}), nonce, text)
        except (signing.BadSignature, LtiPlatform.DoesNotExist):
            raise LaunchRefused(f"This page has expired. {AGAIN}") from None


def welcome(request: HttpRequest, launch: Launch, *, has_cookies: bool) -> HttpResponse:
    ticket = _Ticket.issue(launch)
    if has_cookies and request.headers.get("Sec-Fetch-Dest", "document") == "document":
        return _arrive(request, ticket)
    context: dict[str, object] = {"ticket": ticket.text, "launch": launch}
    if admitted := lti_staff.admit(launch):
        context |= {"course": admitted[0], "preview": links.preview_pass(*admitted).link(origin_of(request))[0]}
    return page(request, "lti/staff", context)


@require_POST
@step
def enter(request: HttpRequest) -> HttpResponse:
    """Carries a launch out of its frame, into a window where the admin may be shown."""
    require_our_own_page(request)
    ticket = _Ticket.read(request.POST.get("ticket", ""), LOGIN_LIFE)
    if not lti.use_once(ticket.nonce, LOGIN_LIFE) and request.session.get(_HELD) != ticket.text:
        raise LaunchRefused(f"This button has been used already. {AGAIN}")
    return _arrive(request, ticket)


def _arrive(request: HttpRequest, ticket: _Ticket) -> HttpResponse:
    admitted = lti_staff.admit(ticket.launch)
    if admitted is None:
        _sign_in(request, ticket, lti_staff.user_of(ticket.launch))
        return redirect("lti:choose")
    response = _open_admin(request, ticket, *admitted)
    if lti_staff.may_choose_course(ticket.launch):
        offer = 'This course is empty. If you have prepared another here, <a href="{}">link that one instead</a>.'
        messages.warning(request, format_html(offer, reverse("lti:choose")))
    return response


def _sign_in(request: HttpRequest, ticket: _Ticket, user: User | None, *, gave_password: bool = False) -> None:
    if user and (gave_password or not lti_staff.needs_password(user)):
        auth.login(request, user)
        request.session.set_expiry(STAFF_SESSION)
    elif not request.user.is_authenticated:
        request.session.cycle_key()  # whoever holds the ticket can act as its launch
    request.session[_HELD] = ticket.text


def _open_admin(request: HttpRequest, ticket: _Ticket, course: Course, user: User) -> HttpResponse:
    _sign_in(request, ticket, user)
    if colleagues.comes_by_lms_alone(user) and not user.get_full_name():
        advice = 'Your LMS does not send your name. <a href="{}">Tell your colleagues who you are</a>.'
        messages.warning(request, format_html(advice, reverse("admin:courses_course_staff", args=[course.pk])))
    return redirect(f"admin:courses_course_{'materials' if course.materials.exists() else 'dashboard'}", course.pk)


@require_http_methods(["GET", "POST"])
@telling_refusals
def choose(request: HttpRequest) -> HttpResponse:
    ticket = _Ticket.read(request.session.get(_HELD, ""), TIME_TO_CHOOSE)
    if request.method == "POST" and request.POST.get("launch") != ticket.nonce:
        raise LaunchRefused(f"askcourse has been opened in another window since. {AGAIN}")
    form = LimitedLoginForm(request, request.POST if "username" in request.POST else None)
    try:
        if response := _chosen(request, ticket, form):
            return response
    except InvalidInput as error:
        messages.error(request, str(error))
    launch, user = ticket.launch, lti_staff.user_of(ticket.launch)
    is_signed_in = request.user == user
    context = {
        "title": f"Set up askcourse for {launch.title or launch.label or 'your course'}",
        "launch": launch,
        "nonce": ticket.nonce,
        "known": lti_staff.known_course(launch),
        "may_start": launch.staff_role == Membership.Role.INSTRUCTOR,
        "courses": is_signed_in and lti_staff.may_choose_course(launch) and access.instructed_courses(request.user),
        "form": form if user is None or lti_staff.is_replaceable(user) or not is_signed_in else None,
    }
    return render(request, "admin/courses/lti_choice.html", admin.site.each_context(request) | context)


def _chosen(request: HttpRequest, ticket: _Ticket, form: LimitedLoginForm) -> HttpResponse | None:
    launch = ticket.launch
    if form.is_valid():
        lti_staff.take_up_account(launch, form.get_user())
        _sign_in(request, ticket, form.get_user(), gave_password=True)
        return redirect("lti:choose") if lti_staff.may_choose_course(launch) else _arrive(request, ticket)
    if "course" in request.POST:
        course = access.instructed_courses(request.user).filter(pk__in=ids([request.POST["course"]])).first()
        if course is None or request.user != lti_staff.user_of(launch):
            raise InvalidInput("Sign in, and choose one of the courses of which you are an instructor.")
        admitted = lti_staff.admit_to(launch, course)
        messages.success(request, f"Learners who open askcourse from this LMS course now ask {course.code}.")
        return _open_admin(request, ticket, *admitted)
    if "continue" in request.POST:
        return _open_admin(request, ticket, *lti_staff.admit_as_new(launch))
    return None
