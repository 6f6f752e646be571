from typing import Any, cast

from django.db.models import QuerySet
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from api.v1.serializers import AskBody, Body, SearchBody
from courses import access
from courses.models import ApiKey, Course
from courses.services.ask import ask, search


class Ask(APIView):
    def post(self, request: Request, code: str) -> Response:
        body = _valid(AskBody, request)
        answer = ask(
            code,
            body["question"],
            access.Caller(user=body["user"]),
            among=_courses(request),
            filters=body["filters"],
            conversation=body["conversation"],
            origin=request.build_absolute_uri("/"),
        )
        return Response(answer)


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
