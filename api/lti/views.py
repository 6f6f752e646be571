"""The pages of a launch. They may be framed; the admin, to which staff are led, may not."""

import logging
import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from urllib.parse import urlencode

from django.contrib import auth
from django.contrib.auth.models import User
from django.core import signing
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from api.lti.protocol import AGAIN, LOGIN_LIFE, Login
from api.pages import notice, origin_of, page, public
from courses.models import Course
from courses.services.accounts import lti
from courses.services.accounts.lti import LaunchRefused
from courses.services.students import links

logger = logging.getLogger(__name__)

STAFF_SESSION = timedelta(hours=12)  # after which the LMS has to vouch for them again
_LOGIN_PARAMETERS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
_TICKET_SALT = "askcourse.lti.ticket"

_View = Callable[[HttpRequest], HttpResponse]


def _step(view: _View) -> _View:
    """Another site sends these requests, so state, nonce and signature stand in for Django's CSRF token."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        try:
            return view(request)
        except LaunchRefused as error:
            logger.info("An LTI launch was refused: %r", str(error))
            return notice(request, _("askcourse could not be opened"), str(error), status=403)

    return csrf_exempt(xframe_options_exempt(public(guarded)))


@require_http_methods(["GET", "POST"])
@_step
def login(request: HttpRequest) -> HttpResponse:
    parameters = _login_parameters(request)
    begun = Login.begin(parameters, origin_of(request))
    response = HttpResponseRedirect(f"{reverse('lti:authorize')}?{urlencode(parameters | {'state': begun.state})}")
    _set_cookie(response, begun, LOGIN_LIFE)
    return response


@require_safe
@_step
def authorize(request: HttpRequest) -> HttpResponse:
    """Sees whether the cookie came back before the platform is asked, since its hints may be good only once."""
    begun, parameters = Login.resume(request.GET.get("state", "")), _login_parameters(request)
    if begun.cookie in request.COOKIES:
        return HttpResponseRedirect(begun.authorization_request(parameters, origin_of(request) + reverse("lti:launch")))
    return page(request, "lti/new_window", {"address": f"{reverse('lti:login')}?{urlencode(parameters)}"})


@require_http_methods(["GET", "POST"])
@_step
def launch(request: HttpRequest) -> HttpResponse:
    if "error" in request.POST:
        raise LaunchRefused(f"The LMS did not sign you in ({request.POST['error'][:100]}). {AGAIN}")
    if not request.POST.get("id_token"):
        raise LaunchRefused("This address takes LTI 1.3 launches. Open askcourse from your course in the LMS.")
    begun, origin = Login.resume(request.POST.get("state", "")), origin_of(request)
    if begun.cookie not in request.COOKIES:
        raise LaunchRefused(f"This launch has been used already, or began in another browser. {AGAIN}")
    launched = begun.finish(request.POST["id_token"], origin)
    if launched.staff_role:
        response = _welcome_staff(request, *lti.admit_staff(launched, launched.staff_role))
    elif course := lti.admit_learner(launched):
        response = HttpResponseRedirect(links.student_link(course, launched.user, origin)[0])
    else:
        reason = _("Your instructor has not set up askcourse for this course yet.")
        response = notice(request, _("Not ready yet"), reason, status=404)
    _set_cookie(response, begun, timedelta())
    return response


def _welcome_staff(request: HttpRequest, course: Course, user: User) -> HttpResponse:
    if not _is_framed(request):
        return _sign_in(request, course, user)
    context = {
        "course": course,
        "ticket": signing.dumps([course.pk, user.pk, secrets.token_hex(16)], salt=_TICKET_SALT),
        "preview": links.preview_pass(course, user).link(origin_of(request))[0],
    }
    return page(request, "lti/staff", context)


@require_POST
@_step
def enter(request: HttpRequest) -> HttpResponse:
    """Carries a launch out of its frame, into a window where the admin may be shown."""
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise LaunchRefused(f"This request came from another site. {AGAIN}")
    spent = LaunchRefused(f"This button has expired, or has been used already. {AGAIN}")
    try:
        course_id, user_id, nonce = signing.loads(request.POST.get("ticket", ""), salt=_TICKET_SALT, max_age=LOGIN_LIFE)
        course, user = Course.objects.get(pk=course_id), User.objects.get(pk=user_id, is_active=True)
    except (signing.BadSignature, Course.DoesNotExist, User.DoesNotExist):
        raise spent from None
    if not lti.use_once(nonce, LOGIN_LIFE) and request.user != user:
        raise spent
    return _sign_in(request, course, user)


def _sign_in(request: HttpRequest, course: Course, user: User) -> HttpResponse:
    auth.login(request, user)
    request.session.set_expiry(STAFF_SESSION)
    return redirect(f"admin:courses_course_{'materials' if course.materials.exists() else 'upload'}", course.pk)


def _login_parameters(request: HttpRequest) -> dict[str, str]:
    given = request.POST if request.method == "POST" else request.GET
    return {name: str(given[name]) for name in _LOGIN_PARAMETERS if name in given}


def _is_framed(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest", "document") != "document"


def _set_cookie(response: HttpResponse, begun: Login, life: timedelta) -> None:
    response.set_cookie(begun.cookie, "1", max_age=life, path="/lti/", secure=True, httponly=True)
    # Browsers that block other cookies in frames accept a partitioned one. Python 3.11 has no name for that attribute.
    response.cookies[begun.cookie]["samesite"] = "None; Partitioned"
