"""The pages of a launch. They may be framed; the admin, to which staff are led, may not."""

from datetime import timedelta
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from api.lti import staff
from api.lti.protocol import AGAIN, LOGIN_LIFE, Login
from api.lti.steps import require_our_own_page, step
from api.pages import OUR_SCRIPT_RUNS, allow_in_frames, notice, origin_of, page
from courses.services.accounts import lti
from courses.services.accounts.lti import LaunchRefused
from courses.services.students import links

_LOGIN_PARAMETERS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri", "lti_storage_target")


@require_http_methods(["GET", "POST"])
@step
def login(request: HttpRequest) -> HttpResponse:
    parameters = _login_parameters(request)
    begun = Login.begin(parameters, origin_of(request))
    response = HttpResponseRedirect(f"{reverse('lti:authorize')}?{urlencode(parameters | {'state': begun.state})}")
    _set_cookie(response, begun, LOGIN_LIFE)
    return response


@require_safe
@step
def authorize(request: HttpRequest) -> HttpResponse:
    """Sees whether the cookie came back before the platform is asked, since its hints may be good only once."""
    begun, parameters = Login.resume(request.GET.get("state", "")), _login_parameters(request)
    redirect_uri = origin_of(request) + reverse("lti:launch")
    if begun.cookie in request.COOKIES:
        return HttpResponseRedirect(begun.authorization_request(parameters, redirect_uri))
    frame = parameters.pop("lti_storage_target", "")
    context: dict[str, object] = {"address": f"{reverse('lti:login')}?{urlencode(parameters)}"}
    if frame:
        stored, proof = begun.in_storage(frame[:100])
        context |= {"login": stored, "proof": proof, "next": stored.authorization_request(parameters, redirect_uri)}
    return page(request, "lti/new_window", context, policy=OUR_SCRIPT_RUNS)


@require_http_methods(["GET", "POST"])
@step
def launch(request: HttpRequest) -> HttpResponse:
    if "error" in request.POST:
        raise LaunchRefused(f"The LMS did not sign you in ({request.POST['error'][:100]}). {AGAIN}")
    if not request.POST.get("id_token"):
        raise LaunchRefused("This address takes LTI 1.3 launches. Open askcourse from your course in the LMS.")
    begun, origin = Login.resume(request.POST.get("state", "")), origin_of(request)
    if begun.storage_frame and "proof" not in request.POST:
        return page(request, "lti/proof", {"login": begun, "sent": request.POST}, policy=OUR_SCRIPT_RUNS)
    if not _began_in_this_browser(request, begun):
        raise LaunchRefused(f"This launch has been used already, or began in another browser. {AGAIN}")
    launched = begun.finish(request.POST["id_token"], origin)
    if launched.staff_role:
        response = staff.welcome(request, launched, has_cookies=not begun.storage_frame)
    elif course := lti.admit_learner(launched):
        response = HttpResponseRedirect(links.student_link(course, launched.user, origin)[0])
    else:
        reason = _("Your instructor has not set up askcourse for this course yet. Come back later, or ask them.")
        response = notice(request, _("Not ready yet"), reason, status=404)
    _set_cookie(response, begun, timedelta())
    return response


def _began_in_this_browser(request: HttpRequest, begun: Login) -> bool:
    if not begun.storage_frame:
        return begun.cookie in request.COOKIES
    require_our_own_page(request)  # which alone can read the proof from the platform's storage
    return begun.is_proved_by(request.POST["proof"])


def _login_parameters(request: HttpRequest) -> dict[str, str]:
    given = request.POST if request.method == "POST" else request.GET
    return {name: str(given[name]) for name in _LOGIN_PARAMETERS if name in given}


def _set_cookie(response: HttpResponse, begun: Login, life: timedelta) -> None:
    response.set_cookie(begun.cookie, "1", max_age=life, path="/lti/", secure=True, httponly=True)
    allow_in_frames(response, begun.cookie)
