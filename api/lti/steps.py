"""What the pages that an LMS frames have in common."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt

from api.lti.protocol import AGAIN
from api.pages import notice, origin_of, public
from courses.services.accounts.lti import LaunchRefused

logger = logging.getLogger(__name__)

_View = Callable[..., HttpResponse]


def telling_refusals(view: _View) -> _View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except LaunchRefused as error:
            logger.info("An LTI launch was refused: %r", str(error))
            return notice(request, _("askcourse could not be opened"), str(error), status=403)

    return public(guarded)


def step(view: _View) -> _View:
    """Another site sends these requests, so state, nonce and signature stand in for Django's CSRF token."""
    return csrf_exempt(xframe_options_exempt(telling_refusals(view)))


def require_our_own_page(request: HttpRequest) -> None:
    """Or another site could sign a browser in as someone else. Older browsers say only their origin."""
    origin = origin_of(request).lower()
    by_origin = "same-origin" if request.headers.get("Origin", origin) == origin else "cross-site"
    if request.headers.get("Sec-Fetch-Site", by_origin) != "same-origin":
        raise LaunchRefused(f"This request came from another site. {AGAIN}")
