"""Gives each request an id, a line in the log and its place in the metrics."""

import logging
import re
import time
import uuid
from contextlib import ExitStack

from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

from api.middleware.sending import GetResponse, hold_until_sent
from api.server import logs, monitoring

logger = logging.getLogger("api.requests")

ID_HEADER = "X-Request-ID"
_WELL_FORMED_ID = re.compile(r"[A-Za-z0-9_-]{8,64}")
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
_PROBES = ("/healthz", "/metrics")
_GROUP = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


class RecordRequests:
    def __init__(self, get_response: GetResponse) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started, given = time.perf_counter(), request.headers.get(ID_HEADER, "")
        request_id = given if _WELL_FORMED_ID.fullmatch(given) else uuid.uuid4().hex
        from_a_student = request.method == "POST" and not request.path_info.startswith("/admin/")
        with ExitStack() as held:
            logs.serving.set(logs.Serving(request_id, from_a_student))
            held.callback(logs.serving.set, None)
            response = self._get_response(request)
            response[ID_HEADER] = request_id
            held.callback(_record, request, response.status_code, started)
            return hold_until_sent(response, held)


def _record(request: HttpRequest, status: int, started: float) -> None:
    seconds, route = time.perf_counter() - started, _route(request)
    method = request.method if request.method in _METHODS else "OTHER"
    monitoring.REQUESTS.labels(method, route, status).inc()
    monitoring.REQUEST_SECONDS.labels(route).observe(seconds)
    level = logging.DEBUG if route in _PROBES and status == 200 else logging.INFO
    fields = {"method": method, "route": route, "status": status, "duration_ms": round(seconds * 1000, 1)}
    logger.log(level, "%(method)s %(route)s %(status)s in %(duration_ms)s ms", fields, extra={"fields": fields})


def _route(request: HttpRequest) -> str:
    """The pattern, such as /sources/{token}. The address itself may hold a token, or what someone searched for."""
    try:
        pattern = (request.resolver_match or resolve(request.path_info)).route
    except Resolver404:
        return "unknown"
    return "/" + re.sub(r"[\^$?\\]", "", _GROUP.sub(r"{\1\2}", pattern)).rstrip("/")
