"""Lists that can be downloaded, as a CSV file that a spreadsheet opens as it was written."""

import csv
import io
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from ragcore.evaluation.sheets import with_guard

_CHUNK = 64 * 1024


class Downloadable(CourseScoped):
    csv_columns: Mapping[str, Any]  # a lookup or expression for each column
    change_list_template = "admin/courses/downloadable_list.html"
    change_form_template = "admin/courses/change_in_course.html"
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.download_view)
        return [path("csv/", view, name=f"courses_{self.opts.model_name}_csv"), *super().get_urls()]

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """Django's log would keep a copy of the student's question that no erasure reaches."""

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Likewise."""

    def download_view(self, request: HttpRequest) -> Any:
        """All that the list's search and filters let through."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            return self.export(request, self.get_changelist_instance(request).queryset)
        except IncorrectLookupParameters:
            raise BadRequest from None

    @admin.action(description="Download the selected rows as CSV", permissions=["view"])
    def export(self, request: HttpRequest, queryset: QuerySet) -> StreamingHttpResponse:
        stored = queryset.values_list("course__time_zone", "course__code", *self.csv_columns.values()).iterator()
        rows = ([_local(cell, zone) for cell in cells] for zone, *cells in stored)
        return csv_response(f"{slugify(str(self.opts.verbose_name_plural))}.csv", ["course", *self.csv_columns], rows)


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
