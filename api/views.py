"""The pages that need no login: health, and the source behind a citation."""

from pathlib import PurePosixPath

from django.db import DatabaseError
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from courses import access
from courses.services import citations, health

_NOTHING_RUNS = "default-src 'none'; style-src 'self'; base-uri 'none'; form-action 'none'"


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        alive = health.worker_is_alive()
    except DatabaseError:
        return JsonResponse({"status": "unavailable", "detail": "The database cannot be used."}, status=503)
    if alive:
        return JsonResponse({"status": "ok", "worker": "alive"})
    detail = "No worker is running. Questions are answered, but uploads are not indexed."
    return JsonResponse({"status": "degraded", "worker": "dead", "detail": detail})


@require_safe
@never_cache
def source(request: HttpRequest, token: str) -> HttpResponse:
    try:
        found = citations.open_source(token, request.user)
    except citations.SourceGone as error:
        return _gone(request, str(error))
    context = {
        "source": found,
        "passages": citations.surroundings(found),
        "token": token,
        "may_download": access.may_download(found.version),
    }
    return _page(request, "askcourse/source.html", context)


@require_safe
@never_cache
def original(request: HttpRequest, token: str) -> HttpResponseBase:
    try:
        found = citations.open_source(token, request.user)
        if not access.may_download(found.version):
            return _gone(request, "The original file is not available.")
        file = found.version.file.open("rb")
    except citations.SourceGone as error:
        return _gone(request, str(error))
    except FileNotFoundError:
        return _gone(request, "The original file is missing.")
    is_pdf = file.read(5) == b"%PDF-"
    file.seek(0)
    name = PurePosixPath(found.material.name).name
    if is_pdf:  # a browser's PDF viewer has no access to our origin, and it can open the cited page
        return FileResponse(file, filename=name, content_type="application/pdf")
    headers = {"Content-Security-Policy": f"sandbox; {_NOTHING_RUNS}"}
    return FileResponse(
        file, as_attachment=True, filename=name, content_type="application/octet-stream", headers=headers
    )


def _gone(request: HttpRequest, reason: str) -> HttpResponse:
    return _page(request, "askcourse/source_gone.html", {"reason": reason}, status=404)


def _page(request: HttpRequest, template: str, context: dict[str, object], status: int = 200) -> HttpResponse:
    response = render(request, template, context, status=status)
    response["Content-Security-Policy"] = _NOTHING_RUNS
    return response
