"""Routes about one student. The id is in the body, since addresses end up in proxies' logs."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.pages import origin_of
from api.v1 import examples, shapes
from api.v1.routes.base import Route
from api.v1.serializers import StudentBody, valid
from courses.services.privacy.erasure import erase_student
from courses.services.privacy.student_data import export_student
from courses.services.students.links import student_link

_of_a_student: dict[str, Any] = {"tags": ["Students"], "request": StudentBody, "examples": examples.STUDENT}


def _user(request: Request) -> str:
    return valid(StudentBody, request.data)["user"]


class Links(Route):
    @extend_schema(
        "createLink",
        summary="Make a link to the student page",
        description="Make one each time that the student opens it, and redirect to it or put it in a frame.",
        responses=shapes.Link,
        **_of_a_student,
    )
    def post(self, request: Request, code: str) -> Response:
        url, expiry = student_link(self.course, _user(request), origin_of(request))
        return Response({"url": url, "expires_at": expiry})


class Export(Route):
    @extend_schema(
        "exportStudent",
        summary="Export a student's data",
        description="All that this course keeps about the student. An unknown student has no questions.",
        responses=shapes.StudentData,
        **_of_a_student,
    )
    def post(self, request: Request, code: str) -> Response:
        return Response(export_student(self.course, _user(request)))


class Erase(Route):
    @extend_schema(
        "eraseStudent",
        summary="Erase a student's data",
        description="For good. The course's totals remain, and its cache is emptied. It is safe to repeat.",
        responses=shapes.Erased,
        **_of_a_student,
    )
    def post(self, request: Request, code: str) -> Response:
        return Response({"erased": erase_student(self.course, _user(request))})
