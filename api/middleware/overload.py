"""Turns questions away at once when a process has its hands full, so that the rest stay quick."""

import random
import re
import threading
from contextlib import ExitStack

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext

from api.middleware.sending import GetResponse, hold_until_sent
from api.pages import public
from api.server import monitoring
from api.v1.problems import problem

QUESTION_PATHS = re.compile(r"/api/v1/courses/[^/]+/(ask|ask/batch|search)/?|/student/ask")
RETRY_SECONDS = (2, 6)  # drawn from this range, so that those who were turned away do not all come back together


def capacity() -> int:
    """A quarter of the threads stay free for refusals, health checks, pages and static files."""
    return max(1, settings.ASKCOURSE_WEB_THREADS * 3 // 4)


class ShedQuestions:
    def __init__(self, get_response: GetResponse) -> None:
        self._get_response = get_response
        self._places = threading.Semaphore(capacity())

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or not QUESTION_PATHS.fullmatch(request.path_info):
            return self._get_response(request)
        if not self._places.acquire(blocking=False):
            monitoring.SHED.inc()
            return _busy(request)
        with ExitStack() as held:
            held.callback(self._places.release)
            held.enter_context(monitoring.IN_PROGRESS.track_inprogress())
            return hold_until_sent(self._get_response(request), held)


@public
def _busy(request: HttpRequest) -> HttpResponseBase:
    detail = gettext("Many questions are being answered just now. Please ask again in a few seconds.")
    return problem(503, detail, {"Retry-After": str(random.randint(*RETRY_SECONDS))})
