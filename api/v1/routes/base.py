"""What every route does first: find the course within the key's scope, check the key's kind, and count the request."""

from typing import Any, TypeVar, cast

from django.db.models import Model, QuerySet
from rest_framework.exceptions import APIException, NotFound, PermissionDenied
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from api.v1.list_filters import ListFilter
from courses import access
from courses.models import ApiKey, Course, RoutingOutcome
from courses.services.course.courses import find_course
from courses.services.students import rate_limits

_Row = TypeVar("_Row", bound=Model)


class LengthRequired(APIException):
    status_code = 411
    default_detail = "Send the body with a Content-Length, and not in chunks."


class Pages(PageNumberPagination):
    page_size, max_page_size, page_size_query_param = 50, 200, "page_size"
    page_query_description = "From 1."
    page_size_query_description = "50 unless given, and at most 200."


class Route(APIView):
    needs_manage = True  # so that a new route is closed to ask-only keys until it says otherwise
    asks = False  # the ask service finds the course and does the counting, each in one statement
    id_is_uuid = False  # for the schema: otherwise an {id} in the address is a number
    pagination_class = Pages
    metadata_class = None
    course: Course

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.headers.get("Transfer-Encoding") and not request.headers.get("Content-Length"):
            raise LengthRequired  # Django would take the body for empty
        if self.asks:
            return
        rate_limits.count_request(self.key)
        if "code" in kwargs:
            self.course = find_course(kwargs["code"], self.courses)
        if self.needs_manage and not self.key.manage:
            raise PermissionDenied("This key may only do what students do. This needs a manage key.")

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The body says whether to stream, so a client that accepts only text/event-stream is not turned away."""
        return super().perform_content_negotiation(request, force=True)

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def courses(self) -> QuerySet[Course]:
        return access.key_courses(self.key)

    @property
    def by(self) -> str:
        """For a history."""
        return f"API key {self.key.name}"

    def answered(self, answer_id: str) -> RoutingOutcome:
        kept = RoutingOutcome.objects.filter(course__in=self.courses, trial=False).exclude(question="")
        return found(kept.filter(answer_id=answer_id), "answer, or it has been erased")

    def paged(self, rows: QuerySet[Any], shape: type[Serializer], filters: type[ListFilter], **more: Any) -> Response:
        """`more` is the shape's context."""
        within = {"course": self.course, "zone": self.course.zone} if "code" in self.kwargs else {}
        pages, rows = Pages(), filters(data=self.request.query_params, context=within).narrow(rows)
        page = pages.paginate_queryset(rows, self.request)
        return pages.get_paginated_response(shape(page, many=True, context=more).data)


def found(rows: QuerySet[_Row], what: str) -> _Row:
    if (row := rows.first()) is None:
        raise NotFound(f"There is no such {what}.")
    return row
