"""Lists that can be downloaded, as a CSV file that a spreadsheet opens as it was written."""

import csv
import io
import zoneinfo
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from courses.admin.support.scoping import CourseScoped
from courses.models import Course
from ragcore.evaluation.sheets import with_guard

_CHUNK = 64 * 1024
_ROWS_READ = 200


class Downloadable(CourseScoped):
    """The spreadsheet is for people, in the page's own words. Programs rely on the CSV's columns and codes."""

    sheet_header: Sequence[str]
    sheet_related: Sequence[str] = ("course",)
    csv_columns: Mapping[str, Any]  # a lookup or expression for each column
    change_list_template = "admin/courses/downloadable_list.html"
    change_form_template = "admin/courses/change_in_course.html"
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download_view)
        own = [
            path(f"{name}/", view, {"write": write}, f"courses_{self.opts.model_name}_{name}")
            for name, write in (("spreadsheet", self.export), ("csv", self.export_codes))
        ]
        return [*own, *super().get_urls()]

    def sheet_row(self, row: Any) -> Sequence[object]:
        raise NotImplementedError

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """Django's log would keep a copy of the student's question that no erasure reaches."""

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Likewise."""

    def download_view(self, request: HttpRequest, write: Callable[..., StreamingHttpResponse]) -> Any:
        """All that the list's search and filters let through."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return write(request, self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters:
            raise BadRequest from None

    @admin.action(description="Download the selected rows as a spreadsheet", permissions=["view"])
    def export(self, request: HttpRequest, queryset: QuerySet) -> StreamingHttpResponse:
        rows = (
            [_readable(cell, row.course) for cell in (row.course.code, *self.sheet_row(row))]
            for row in queryset.select_related(*self.sheet_related).iterator(_ROWS_READ)
        )
        return csv_response(self._file_name, ["Course", *self.sheet_header], rows)

    def export_codes(self, request: HttpRequest, queryset: QuerySet) -> StreamingHttpResponse:
        stored = queryset.values_list("course__time_zone", "course__code", *self.csv_columns.values()).iterator()
        rows = ([_local(cell, zone) for cell in cells] for zone, *cells in stored)
        return csv_response(self._file_name, ["course", *self.csv_columns], rows)

    @property
    def _file_name(self) -> str:
        return f"{slugify(str(self.opts.verbose_name_plural))}.csv"


def _readable(cell: object, course: Course) -> object:
    """A time has no offset, or a spreadsheet would not take it for one."""
    if isinstance(cell, bool):
        return "Yes" if cell else "No"
    return f"{cell.astimezone(course.zone):%Y-%m-%d %H:%M:%S}" if isinstance(cell, datetime) else cell


def _local(cell: object, zone: str) -> object:
    return cell.astimezone(zoneinfo.ZoneInfo(zone)).isoformat(" ", "seconds") if isinstance(cell, datetime) else cell


def csv_response(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name) or ""}
    return StreamingHttpResponse(_chunks(header, rows), content_type="text/csv; charset=utf-8", headers=headers)


def _chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    buffer = io.StringIO()
    buffer.write("\ufeff")  # or Excel takes it for Windows-1252
    csv.writer(buffer).writerow(header)
    # All text is quoted, since a spreadsheet may split on semicolons or tabs too.
    writer = csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(with_guard(cell) if isinstance(cell, str) else cell for cell in row)
        if buffer.tell() > _CHUNK:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()
