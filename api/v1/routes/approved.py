"""Approved answers, one at a time and as a whole FAQ."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples
from api.v1.list_filters import ListFilter, having
from api.v1.parsers import BoundedMultiPartParser
from api.v1.routes.base import Route, found
from api.v1.routes.material_shapes import File
from api.v1.serializers import Body, Moment, Text, Whole, valid
from courses import models
from courses.admin.support.downloads import csv_response
from courses.services.review import approved, faq
from ragcore import InvalidInput
from ragcore.stages.admit import LONGEST, SHORTEST

_TAGS = ["Approved answers"]
_WORDINGS = "Students see the first as the question that staff answered, so keep personal words out of it."
_WHEN = "ISO 8601; with no offset it is in the course's time zone. Null clears it."
_MOST_CITATIONS = 30


class ApprovedCitation(serializers.Serializer):
    material = serializers.CharField(source="material_name")
    material_id = serializers.IntegerField(allow_null=True, help_text="Null if the material has been removed.")
    external_id = serializers.CharField(source="material.external_id", default="")
    quote = serializers.CharField()


class _Version(serializers.Serializer):
    questions = serializers.ListField(child=serializers.CharField(), help_text=_WORDINGS)
    answer = serializers.CharField(source="text")
    release_at = serializers.DateTimeField(allow_null=True)
    withdraw_at = serializers.DateTimeField(allow_null=True)


class ApprovedAnswer(_Version):
    id = serializers.IntegerField()
    citations = ApprovedCitation(source="sources", many=True)
    hidden_reason = serializers.SerializerMethodField(help_text="Why students do not get it now; empty if they do.")
    updated_at = serializers.DateTimeField()
    updated_by = serializers.CharField()

    def get_hidden_reason(self, answer: models.ApprovedAnswer) -> str:
        return approved.standing(answer).reason


class EarlierVersion(_Version):
    saved_at = serializers.DateTimeField()
    saved_by = serializers.CharField()


class ApprovedAnswerWithHistory(ApprovedAnswer):
    history = EarlierVersion(source="revisions", many=True, help_text="The latest first.")


class Imported(serializers.Serializer):
    """The answers' ids."""

    added = serializers.ListField(child=serializers.IntegerField())
    changed = serializers.ListField(child=serializers.IntegerField())
    unchanged = serializers.ListField(child=serializers.IntegerField())
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was left out or guessed.")


class CitationBody(Body):
    material_id = Whole()
    quote = Text(help_text="Word for word from the material. It is widened to whole sentences.")


def _wordings(**options: Any) -> serializers.ListField:
    wording = Text(min_length=SHORTEST, max_length=LONGEST)
    return serializers.ListField(child=wording, min_length=1, help_text=_WORDINGS, **options)


class ApprovedAnswerChanges(Body):
    questions = _wordings(required=False)
    answer = Text(source="text", required=False, help_text="Plain text.")
    citations = serializers.ListField(
        child=CitationBody(),
        required=False,
        max_length=_MOST_CITATIONS,
        help_text="Students get the answer only while they may see this text, and it is unchanged.",
    )
    release_at = Moment(required=False, allow_null=True, help_text=_WHEN)
    withdraw_at = Moment(required=False, allow_null=True, help_text=_WHEN)


class ApprovedAnswerBody(ApprovedAnswerChanges):
    questions = _wordings()
    answer = Text(source="text", help_text="Plain text.")


class FaqUpload(Body):
    file = File(help_text="CSV, XLSX or JSON Lines with `question` and `answer`, or Markdown. It may be repeated.")


class ApprovedFilter(ListFilter):
    q = Text(help_text="Words in a question or in the answer.")
    held = serializers.BooleanField(help_text="It is held back until a person has checked it.")
    changed_since = Moment(source="updated_at__gte", help_text="ISO 8601.")

    def by_q(self, rows: QuerySet[Any], words: str) -> QuerySet[Any]:
        return approved.holding(rows, words)

    def by_held(self, rows: QuerySet[Any], held: bool) -> QuerySet[Any]:
        return having(rows, approved.held_back(self.context["course"]), held)


class _ApprovedRoute(Route):
    def stored(self, id: object) -> models.ApprovedAnswer:
        return found(approved.with_sources(self.course).filter(pk=int(str(id))), "approved answer")

    def save(self, answer: models.ApprovedAnswer, changes: dict[str, Any]) -> dict[str, Any]:
        sources = list(answer.sources.all()) if answer.pk else []
        if (cited := changes.pop("citations", None)) is not None:
            sources = approved.sources_named(self.course, [self._named(**one) for one in cited], sources)
        for name, value in changes.items():
            setattr(answer, name, value)
        if answer.is_withdrawn_before_release:
            raise serializers.ValidationError({"withdraw_at": ["The withdrawal time must be after the release time."]})
        approved.save_approved(answer, sources, self.by)
        return ApprovedAnswerWithHistory(self.stored(answer.pk)).data

    def _named(self, material_id: int, quote: str) -> tuple[str, str]:
        if (material := self.course.materials.filter(pk=material_id).first()) is None:
            raise InvalidInput(f"The course has no material with the id {material_id}.")
        return material.name, quote


class ApprovedAnswers(_ApprovedRoute):
    @extend_schema(
        "listApprovedAnswers",
        summary="List approved answers, the last changed first",
        tags=_TAGS,
        parameters=[ApprovedFilter],
        responses=ApprovedAnswer(many=True),
    )
    def get(self, request: Request, code: str) -> Response:
        return self.paged(approved.with_sources(self.course), ApprovedAnswer, ApprovedFilter)

    @extend_schema(
        "createApprovedAnswer",
        summary="Approve an answer",
        description="A question has one answer, unless their release or withdrawal times differ.",
        tags=_TAGS,
        request=ApprovedAnswerBody,
        responses={201: ApprovedAnswerWithHistory},
        examples=examples.APPROVED,
    )
    def post(self, request: Request, code: str) -> Response:
        body = valid(ApprovedAnswerBody, request.data, zone=self.course.zone)
        return Response(self.save(models.ApprovedAnswer(course=self.course), body), status=201)


class OneApprovedAnswer(_ApprovedRoute):
    @extend_schema(
        "getApprovedAnswer", summary="Get an approved answer", tags=_TAGS, responses=ApprovedAnswerWithHistory
    )
    def get(self, request: Request, code: str, id: str) -> Response:
        return Response(ApprovedAnswerWithHistory(self.stored(id)).data)

    @extend_schema(
        "changeApprovedAnswer",
        summary="Change an approved answer",
        description="A list replaces the whole list. Any change, even none, confirms an answer from an earlier term.",
        tags=_TAGS,
        request=ApprovedAnswerChanges,
        responses=ApprovedAnswerWithHistory,
    )
    def patch(self, request: Request, code: str, id: str) -> Response:
        changes = valid(ApprovedAnswerChanges, request.data, zone=self.course.zone)
        with transaction.atomic():
            approved.lock(self.course)  # or this could undo another's change to the fields that it leaves out
            return Response(self.save(self.stored(id), changes))

    @extend_schema(
        "deleteApprovedAnswer",
        summary="Delete an approved answer",
        tags=_TAGS,
        responses={204: OpenApiResponse(description="It is deleted, with its history.")},
    )
    def delete(self, request: Request, code: str, id: str) -> Response:
        self.stored(id).delete()
        return Response(status=204)


class Import(Route):
    parser_classes = [BoundedMultiPartParser]

    @extend_schema(
        "importApprovedAnswers",
        summary="Import an FAQ",
        description="All or nothing. An entry whose question has an answer corrects that answer.",
        tags=_TAGS,
        request={"multipart/form-data": FaqUpload},
        responses=Imported,
    )
    def post(self, request: Request, code: str) -> Response:
        valid(FaqUpload, request.data)
        report = faq.import_faq(self.course, faq.uploaded(request.FILES.getlist("file")), self.by)
        ids = {name: [answer.pk for answer in getattr(report, name)] for name in ("added", "changed", "unchanged")}
        return Response({**ids, "notes": report.notes})


class Export(Route):
    @extend_schema(
        "exportApprovedAnswers",
        summary="Export the approved answers",
        tags=_TAGS,
        responses={(200, "text/csv"): OpenApiResponse(str, "A table that can be imported again.")},
    )
    def get(self, request: Request, code: str) -> StreamingHttpResponse:
        if request.query_params:
            raise InvalidInput("The export holds every approved answer, and takes no parameters.")
        return csv_response(f"{self.course.code}-approved-answers.csv", *faq.export_table(self.course))
