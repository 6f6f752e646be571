"""What staff see when a request is refused: why, and the way back."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    usual = "Your account does not allow this. Ask an instructor of the course, or your operator."
    return _refusal(request, "You cannot do this", str(exception) or usual)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = (
        "Nothing was changed. The form was opened before you last signed in, or your browser blocks this site's "
        "cookies. Go back, reload the page and send it again."
    )
    return _refusal(request, "The form was not accepted", advice)


def _refusal(request: HttpRequest, title: str, reason: str) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": title, "reason": reason}
    return render(request, "admin/courses/refused.html", context, status=403)
