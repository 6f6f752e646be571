"""Errors as RFC 9457 problem details."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.core.exceptions import DisallowedHost, SuspiciousOperation
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.views import defaults
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import UnsupportedMediaType, ValidationError
from rest_framework.views import exception_handler

from courses.services.course.courses import UnknownCourse
from courses.services.review.approved import AlreadyAnswered
from courses.services.students.rate_limits import TooMany
from ragcore import AskcourseError, InvalidInput

logger = logging.getLogger(__name__)

_TRY_AGAIN = {"Retry-After": "5"}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: object) -> JsonResponse:
    body = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}
    return JsonResponse(body, status=status, headers=headers, content_type="application/problem+json")


def handle_exception(error: Exception, context: dict[str, Any]) -> JsonResponse:
    if isinstance(error, AlreadyAnswered):
        return problem(409, str(error), approved_answer=error.answer.pk)
    if isinstance(error, InvalidInput):
        return problem(404 if isinstance(error, UnknownCourse) else 400, str(error))
    if isinstance(error, TooMany):
        return problem(429, str(error), {"Retry-After": str(error.retry_after)}, retry_after=error.retry_after)
    if isinstance(error, SuspiciousOperation):  # Django's limits on forms and queries
        return problem(400, "The request has too many fields or files, or a field that is too large.")
    if isinstance(error, UnreadablePostError):
        return problem(408, "The body stopped arriving.")
    if isinstance(error, AskcourseError):
        return problem(503, str(error), _TRY_AGAIN)
    if isinstance(error, ValidationError) and isinstance(error.detail, dict):
        errors = dict(_by_field(error.detail))
        detail = " ".join(f"{field}: {' '.join(messages)}" for field, messages in errors.items())
        return problem(400, detail, errors=errors)
    if isinstance(error, UnsupportedMediaType):
        return problem(415, f"{error} Send it as {context['request'].parsers[0].media_type}.")
    if response := exception_handler(error, context):
        headers = {name: value for name, value in response.items() if name != "Content-Type"}
        return problem(response.status_code, str(getattr(error, "detail", error)), headers)
    logger.error("A request failed.", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError):
        return problem(503, "The database cannot be used just now.", _TRY_AGAIN)
    return problem(500, "Something went wrong on our side. The cause is in the server's log.")


def _by_field(detail: Any, *path: object) -> Iterator[tuple[str, list[str]]]:
    """Nested fields are named as in questions.2.user."""
    if isinstance(detail, list) and all(isinstance(item, str) for item in detail):
        if detail:
            yield ".".join(str(part) for part in path if part != "non_field_errors") or "body", detail
        return
    for name, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        yield from _by_field(inner, *path, name)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """For a wrong host name, Django's own page gives no cause, and its log names a setting that is not ours."""
    if isinstance(exception, InvalidInput):
        return problem(400, str(exception))
    if not isinstance(exception, DisallowedHost):
        return defaults.bad_request(request, exception)
    detail = "This server does not answer to that host name. Its operator can set ASKCOURSE_URL or ASKCOURSE_HOSTS."
    logger.warning("%r: %s", request.headers.get("Host", "")[:100], detail)
    return problem(400, detail)


@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return problem(404, "There is no such route.")
