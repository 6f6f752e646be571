"""The OpenAPI schema and its page. They need no key, and load nothing from elsewhere."""

import functools
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from api.pages import OUR_SCRIPT_RUNS, page

_INTRODUCTION = Path(__file__).parents[1] / "introduction.md"
_POLICY = OUR_SCRIPT_RUNS.replace("img-src 'self'", "img-src 'self' data:")  # the icons in Swagger UI's styles


@functools.cache
def _document() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    document = SchemaGenerator().get_schema(public=True)
    document["info"]["description"] = _INTRODUCTION.read_text(encoding="utf-8")
    return document


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(_document())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return page(request, "api", {}, policy=_POLICY)
