"""Behind a trusted proxy, the client's address is the one that the proxy added to X-Forwarded-For."""

import ipaddress
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from api.middleware.sending import GetResponse


class ForwardedAddress:
    def __init__(self, get_response: GetResponse) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if settings.ASKCOURSE_TRUST_PROXY:
            # Only the last entry is the proxy's own: a client can send any that it likes before it.
            last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
            with suppress(ValueError):
                request.META["REMOTE_ADDR"] = str(ipaddress.ip_address(last))
        return self._get_response(request)
