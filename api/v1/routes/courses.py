"""Courses, with their figures and their cache."""

from typing import Any

from django.core.exceptions import ValidationError as ModelError
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples, shapes
from api.v1.list_filters import ListFilter
from api.v1.routes.base import Route
from api.v1.routes.jobs import Build
from api.v1.serializers import Body, Text, valid
from courses import models
from courses.models.course import site_time_zone
from courses.services.course.courses import delete_course, save_course
from courses.services.course.typed_input import parse_time
from courses.services.index import build_queue
from courses.services.metrics.metrics import metrics
from ragcore import InvalidInput

_TAGS = ["Courses"]
_WHEN = "ISO 8601. With no offset it is in the course's time zone."


class CodeTaken(APIException):
    status_code = 409
    default_detail = "There is already a course with this code."


class Course(serializers.Serializer):
    code = serializers.CharField()
    title = serializers.CharField()
    language = serializers.CharField(help_text="Empty if it is detected.")
    time_zone = serializers.CharField()
    created_at = serializers.DateTimeField()
    build = serializers.SerializerMethodField(help_text="The build that is running, or else the newest.")

    @extend_schema_field(Build(allow_null=True))
    def get_build(self, course: models.Course) -> Any:
        return (build := build_queue.latest(course)) and Build(build).data


class CourseChanges(Body):
    title = Text(required=False, allow_blank=True, max_length=300)
    language = Text(required=False, allow_blank=True, help_text="Such as en or de; mul for mixed; empty to detect it.")
    time_zone = Text(required=False, max_length=64, help_text="Such as Europe/Berlin. The site's by default.")


class CourseBody(CourseChanges):
    code = Text(max_length=100, help_text="Starts with a letter or digit, and has no slash.")


class CourseFilter(ListFilter):
    q = Text(help_text="Part of the code or the title.")
    language = Text(help_text="As the course has it: one that is detected matches none.")

    def by_q(self, rows: QuerySet[Any], words: str) -> QuerySet[Any]:
        return rows.filter(Q(code__icontains=words) | Q(title__icontains=words))


def _save(course: models.Course, changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        setattr(course, name, value)
    try:
        course.clean_fields(exclude=["folded_code", "configuration", "active_build"])
    except ModelError as error:
        raise serializers.ValidationError(error.message_dict) from None
    save_course(course, changes)


class Courses(Route):
    @extend_schema(
        "listCourses",
        summary="List the key's courses",
        tags=_TAGS,
        parameters=[CourseFilter],
        responses=Course(many=True),
    )
    def get(self, request: Request) -> Response:
        return self.paged(self.courses, Course, CourseFilter)

    @extend_schema(
        "createCourse",
        summary="Create a course",
        description="It joins this key's scope, and no other key's.",
        tags=_TAGS,
        request=CourseBody,
        responses={201: Course},
        examples=examples.COURSE,
    )
    def post(self, request: Request) -> Response:
        course, body = models.Course(), valid(CourseBody, request.data)
        try:
            with transaction.atomic():
                _save(course, body)
                self.key.courses.add(course)
        except IntegrityError:
            raise CodeTaken from None
        return Response(Course(course).data, status=201)


class OneCourse(Route):
    @extend_schema("getCourse", summary="Get a course and its indexing state", tags=_TAGS, responses=Course)
    def get(self, request: Request, code: str) -> Response:
        return Response(Course(self.course).data)

    @extend_schema(
        "replaceCourse",
        summary="Replace a course's details",
        description="What is left out goes back to its default. The materials stay.",
        tags=_TAGS,
        request=CourseChanges,
        responses=Course,
    )
    def put(self, request: Request, code: str) -> Response:
        defaults = {"title": "", "language": "", "time_zone": site_time_zone()}
        _save(self.course, defaults | valid(CourseChanges, request.data))
        return self.get(request, code)

    @extend_schema("changeCourse", summary="Change a course", tags=_TAGS, request=CourseChanges, responses=Course)
    def patch(self, request: Request, code: str) -> Response:
        _save(self.course, valid(CourseChanges, request.data))
        return self.get(request, code)

    @extend_schema(
        "deleteCourse",
        summary="Delete a course",
        description="For good, with its materials, questions and figures.",
        tags=_TAGS,
        responses={204: OpenApiResponse(description="It is deleted.")},
    )
    def delete(self, request: Request, code: str) -> Response:
        delete_course(self.course)
        return Response(status=204)


class Metrics(Route):
    @extend_schema(
        "getMetrics",
        summary="Get a course's figures",
        tags=_TAGS,
        parameters=[
            OpenApiParameter("start", description=f"From this time. {_WHEN}", examples=examples.START),
            OpenApiParameter("end", description=f"Up to, but not including, this time. {_WHEN}"),
        ],
        responses=shapes.Metrics,
    )
    def get(self, request: Request, code: str) -> Response:
        if set(request.query_params) - {"start", "end"}:  # a misspelt one would give another period's figures
            raise InvalidInput("The only parameters are start and end.")
        bounds = {
            name: parse_time(text, self.course.zone) for name, text in request.query_params.dict().items() if text
        }
        return Response(metrics(self.course, **bounds))


class Cache(Route):
    @extend_schema(
        "clearCache",
        summary="Empty a course's cache",
        description="Not needed after a change to materials or settings, which takes effect by itself.",
        tags=_TAGS,
        responses={200: shapes.Removed},
    )
    def delete(self, request: Request, code: str) -> Response:
        return Response({"removed": self.course.clear_cache()})
