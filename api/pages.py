"""What the pages outside the admin share: their language, and a policy under which only our own files run."""

import gettext
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.cache import never_cache

from courses.services.students.links import site_origin

NOTHING_RUNS = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'"
OUR_SCRIPT_RUNS = f"{NOTHING_RUNS}; script-src 'self'; connect-src 'self'"

_View = TypeVar("_View", bound=Callable[..., Any])


def language_of(request: HttpRequest) -> str:
    """The browser's language if the site has a translation into it. Django's own would only mislabel English."""
    language = translation.get_language_from_request(request)
    locales = [translation.to_locale(language)]
    translated = any(gettext.find("django", folder, locales) for folder in settings.LOCALE_PATHS)
    return language if translated else "en"


def public(view: _View) -> _View:
    @wraps(view)
    def translated(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        with translation.override(language_of(request)):
            return view(request, *args, **kwargs)

    return cast(_View, never_cache(translated))


def page(
    request: HttpRequest, name: str, context: Mapping[str, object], status: int = 200, policy: str = NOTHING_RUNS
) -> HttpResponse:
    response = render(request, f"askcourse/{name}.html", context, status=status)
    response["Content-Security-Policy"] = policy
    response["Referrer-Policy"] = "strict-origin"  # the address is a secret, also to the logs of our own proxy
    return response


def notice(request: HttpRequest, title: str, reason: str, status: int) -> HttpResponse:
    return page(request, "notice", {"title": title, "reason": reason}, status)


def origin_of(request: HttpRequest) -> str:
    return site_origin(request.build_absolute_uri("/"))


def allow_in_frames(response: HttpResponse, cookie: str) -> None:
    """Browsers that block other cookies in frames accept a partitioned one, for which Python 3.11 has no name."""
    response.cookies[cookie]["samesite"] = "None; Partitioned"
