"""A course's components and options, by the names that `configure` takes."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.v1 import examples
from api.v1.routes.base import Route
from api.v1.serializers import Body, JsonObject, valid
from courses.services.course import courses
from courses.services.index import build_queue
from courses.services.quality import calibrations
from ragcore import ConfigurationError, InvalidInput

_TAGS = ["Courses"]


class CourseSettings(serializers.Serializer):
    settings = serializers.DictField(help_text="Every setting in force: a kind with its components, or an option.")
    advice = serializers.CharField(help_text="Why the course should be calibrated with these settings; or empty.")


class SettingsChanges(Body):
    settings = JsonObject(help_text="Those to change. The rest stay.")


class Settings(Route):
    @extend_schema("getSettings", summary="Get a course's settings", tags=_TAGS, responses=CourseSettings)
    def get(self, request: Request, code: str) -> Response:
        return Response({"settings": courses.settings_of(self.course), "advice": calibrations.why_needed(self.course)})

    @extend_schema(
        "changeSettings",
        summary="Change a course's settings",
        description="All or none, checked as on the Settings page. They hold from the next question, "
        "or after the build that they start.",
        tags=_TAGS,
        request=SettingsChanges,
        responses=CourseSettings,
        examples=examples.SETTINGS,
    )
    def patch(self, request: Request, code: str) -> Response:
        try:
            courses.change_settings(self.course, valid(SettingsChanges, request.data)["settings"])
        except ConfigurationError as error:
            raise InvalidInput(str(error)) from None
        build_queue.request_if_needed(self.course)
        return self.get(request, code)
