"""Asking, which any key may do. Whatever the key, these routes see what a student sees now."""

import json
from typing import Any

from django.http import HttpResponseBase, JsonResponse
from drf_spectacular.utils import OpenApiResponse, PolymorphicProxySerializer, extend_schema, inline_serializer
from rest_framework.request import Request
from rest_framework.response import Response

from api.pages import origin_of
from api.streaming import event_stream
from api.v1 import examples, shapes
from api.v1.problems import handle_exception
from api.v1.routes.base import Route
from api.v1.serializers import LARGEST_BATCH, AskBody, BatchBody, FeedbackBody, QuestionBody, SearchBody, valid
from courses.access import Caller
from courses.services.ask import ask, ask_stream, search, watch
from courses.services.course.courses import find_course
from courses.services.students.feedback import give_feedback
from courses.services.students.rate_limits import Meter, TooMany
from courses.storage.snapshots import IndexReplaced
from ragcore import InvalidInput

_TAGS = ["Questions"]
_EVENTS = (
    "One or more `sentence` events, each with a `text`, and then the `answer`, which replaces them. "
    "A failure part-way ends the stream with an `error` event that holds a problem."
)
_EVENT = {
    "type": "object",
    "properties": {
        "event": {"type": "string", "enum": ["sentence", "answer", "error"]},
        "data": {"type": "string", "contentMediaType": "application/json"},
    },
    "required": ["event", "data"],
}
# OpenAPI 3.1 cannot describe a stream. Some tools take its schema for the whole body's, and others for each event's.
_STREAM = {(200, "text/event-stream"): OpenApiResponse({"oneOf": [{"type": "string"}, _EVENT]}, "The answer.")}
_RESULT = PolymorphicProxySerializer(
    component_name="Result", serializers=[shapes.Answer, shapes.Failure], resource_type_field_name=None, many=True
)


class _Asking(Route):
    needs_manage, asks = False, True

    def arguments(self, asked: dict[str, Any]) -> dict[str, Any]:
        return {
            **{name: asked[name] for name in ("question", "filters", "conversation")},
            "caller": Caller(user=asked["user"]),
            "among": self.courses,
            "origin": origin_of(self.request),
            "meter": Meter(self.key),
        }


class Ask(_Asking):
    @extend_schema(
        "ask",
        summary="Ask a question",
        description="A refusal is a 200 too: look at `status`.",
        tags=_TAGS,
        request=AskBody,
        responses={200: shapes.Answer, **_STREAM},
        examples=examples.ASK,
    )
    def post(self, request: Request, code: str) -> HttpResponseBase:
        body = valid(AskBody, request.data)
        how = self.arguments(body)
        return event_stream(ask_stream(code, **how)) if body["stream"] else Response(ask(code, **how))


class AskStream(_Asking):
    @extend_schema(
        "askStream",
        summary="Stream an answer as server-sent events",
        description=_EVENTS,
        tags=_TAGS,
        request=QuestionBody,
        responses=_STREAM,
    )
    def post(self, request: Request, code: str) -> HttpResponseBase:
        return event_stream(ask_stream(code, **self.arguments(valid(QuestionBody, request.data))))


class Batch(_Asking):
    @extend_schema(
        "askBatch",
        summary="Ask several questions",
        description=f"At most {LARGEST_BATCH}, answered in order. Each counts towards the limits. One that fails has "
        "an `error` in its place; if the limits stop them all, the whole batch gets 429.",
        tags=_TAGS,
        request=BatchBody,
        responses=inline_serializer("Results", {"results": _RESULT}),
        examples=examples.BATCH,
    )
    def post(self, request: Request, code: str) -> HttpResponseBase:
        still_hold = watch(find_course(code, self.courses))
        results, stopped = [], []
        for asked in valid(BatchBody, request.data)["questions"]:
            try:
                results.append(ask(code, **self.arguments(asked)))
            except Exception as error:
                results.append(_failure(error))
                stopped += [error] if isinstance(error, TooMany) else []
        if len(stopped) == len(results):
            raise min(stopped, key=lambda error: error.retry_after)
        held = zip(results, still_hold(results), strict=True)
        results = [result if holds else _failure(IndexReplaced()) for result, holds in held]
        return JsonResponse({"results": results})  # in ASCII: an error may quote a filter that UTF-8 cannot hold


def _failure(error: Exception) -> dict[str, Any]:
    return {"error": json.loads(handle_exception(error, {}).content)}


class Search(Route):
    needs_manage = False

    @extend_schema(
        "search",
        summary="Search the materials",
        description="Ranked passages with no answer. Nothing is recorded.",
        tags=_TAGS,
        request=SearchBody,
        responses=shapes.Findings,
        examples=examples.SEARCH,
    )
    def post(self, request: Request, code: str) -> Response:
        body = valid(SearchBody, request.data)
        return Response(search(code, among=self.courses, origin=origin_of(request), **body))


class Feedback(Route):
    needs_manage, id_is_uuid = False, True

    @extend_schema(
        "giveFeedback",
        summary="Send a student's feedback",
        description="A thumb down or a rating of 1 or 2 puts the answer before the staff, who alone can label it. "
        "Sending again replaces the fields that are given.",
        tags=_TAGS,
        request=FeedbackBody,
        responses={204: OpenApiResponse(description="It is recorded.")},
        examples=examples.FEEDBACK,
    )
    def post(self, request: Request, id: str) -> Response:
        outcome = self.answered(id)
        if not (body := valid(FeedbackBody, request.data)):
            raise InvalidInput("Give at least one of correct, rating and comment.")
        give_feedback(outcome, **body)
        return Response(status=204)
