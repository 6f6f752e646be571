"""A visitor's lasting name, by which their conversations and the staff's replies find them again."""

import re
import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from api.pages import allow_in_frames
from courses.services.students import links

COOKIE = "askcourse_visitor"
REMEMBERED = timedelta(days=400)  # the longest that browsers keep a cookie
_NAME = re.compile("[0-9a-f]{32}")


def name_of(request: HttpRequest) -> str:
    return request.get_signed_cookie(COOKIE, None) or secrets.token_hex(16)


def remember(request: HttpRequest, response: HttpResponse, name: str) -> None:
    secure = request.is_secure() or settings.SESSION_COOKIE_SECURE
    response.set_signed_cookie(COOKIE, name, max_age=REMEMBERED, httponly=True, samesite="Lax", secure=secure)
    if secure:
        allow_in_frames(response, COOKIE)


def as_remembered(held: links.Pass, name: str) -> links.Pass:
    """The page keeps the name too, for a frame that gets no cookie. Knowing a name is what makes it one's own."""
    if held.holder is links.Holder.VISITOR and _NAME.fullmatch(name):
        return links.visitor_pass(held.course, name, held.class_link)
    return held
