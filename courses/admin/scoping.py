"""Keeps staff to their own courses. Every admin class of this app is built on it."""

from collections.abc import Sequence
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.template.response import TemplateResponse

from courses import access
from courses.models import Course


class CourseScoped(admin.ModelAdmin):
    course_path = "course"  # the lookup that leads from a row to its course's id

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = super().get_queryset(request)
        if access.is_operator(request.user):
            return rows
        return rows.filter(**{f"{self.course_path}__in": access.staffed_courses(request.user)})

    def _is_course_staff(self, request: HttpRequest) -> bool:
        # A page asks dozens of times.
        if (known := getattr(request, "_is_course_staff", None)) is None:
            known = access.is_operator(request.user) or access.staffed_courses(request.user).exists()
            request._is_course_staff = known  # type: ignore[attr-defined]
        return known

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self._is_course_staff(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._is_course_staff(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._is_course_staff(request)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._is_course_staff(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> tuple[list[str], dict[str, int], set[str], list]:
        """Django would list every passage and vector, and ask for the right to delete each kind."""
        names = [str(row) for row in objs]
        return names, {str(self.opts.verbose_name_plural): len(names)}, set(), []

    def get_or_404(self, request: HttpRequest, object_id: str) -> Any:
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        if not self.has_view_permission(request, row):
            raise PermissionDenied
        return row

    def page(self, request: HttpRequest, template: str, title: str, **context: object) -> TemplateResponse:
        request.current_app = self.admin_site.name
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/courses/{template}.html", shared | context)


class ReadOnly(CourseScoped):
    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnCourses(admin.RelatedFieldListFilter):
    """Django's own filter would name every course."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Sequence[Any]:  # type: ignore[override]
        courses: QuerySet[Course] = access.staffed_courses(request.user)
        return list(courses.values_list("pk", "code"))

    def has_output(self) -> bool:
        return True  # a filter without output is not applied either
