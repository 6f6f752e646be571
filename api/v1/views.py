from typing import Any, cast

from django.db.models import QuerySet
from django.http import HttpResponseBase
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api.streaming import event_stream
from api.v1.serializers import AskBody, Body, SearchBody
from courses import access
from courses.models import ApiKey, Course
from courses.services.ask import ask, ask_stream, search


class Ask(APIView):
    def post(self, request: Request, code: str) -> HttpResponseBase:
        body = _valid(AskBody, request)
        asked = (code, body["question"], access.Caller(user=body["user"]))
        how = {
            "among": _courses(request),
            "filters": body["filters"],
            "conversation": body["conversation"],
            "origin": request.build_absolute_uri("/"),
        }
        return event_stream(ask_stream(*asked, **how)) if body["stream"] else Response(ask(*asked, **how))

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The body says whether to stream, so a client that accepts only text/event-stream is not turned away."""
        return super().perform_content_negotiation(request, force=True)


class Search(APIView):
    def post(self, request: Request, code: str) -> Response:
        body = _valid(SearchBody, request)
        return Response(search(code, among=_courses(request), origin=request.build_absolute_uri("/"), **body))


def _valid(shape: type[Body], request: Request) -> dict[str, Any]:
    body = shape(data=[] if request.data is None else request.data)
    body.is_valid(raise_exception=True)
    return body.validated_data


def _courses(request: Request) -> QuerySet[Course]:
    return access.key_courses(cast(ApiKey, request.auth))
