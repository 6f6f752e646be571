"""Keeps staff to their own courses. Every admin class of this app is built on it."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.template.response import TemplateResponse

from courses import access
from courses.admin.support.deletions import destroyed_with
from courses.admin.support.fields import ChangesOnlyForm
from courses.models import Course
from courses.services.accounts import colleagues


class CourseScoped(admin.ModelAdmin):
    course_path = "course"  # the lookup that leads from a row to its course's id
    list_title = ""
    form = ChangesOnlyForm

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
        along = destroyed_with(self.model._default_manager.filter(pk__in=[row.pk for row in objs]))
        return names, {str(self.opts.verbose_name_plural): len(names), **along}, set(), []

    def get_or_404(self, request: HttpRequest, object_id: str) -> Any:
        if (row := self.get_object(request, object_id)) is None:
            raise Http404
        if not self.has_view_permission(request, row):
            raise PermissionDenied
        return row

    def page(self, request: HttpRequest, template: str, title: str, **context: object) -> TemplateResponse:
        return _page(request, template, {"opts": self.opts, "title": title, **context})

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """A list that is narrowed to one course shows that course's other pages."""
        chosen = ids(request.GET.getlist(f"{self.course_path}__id__exact"))
        course = access.staffed_courses(request.user).filter(pk__in=chosen).first()
        title = f"{course.code}: {self.list_title.lower()}" if course else self.list_title
        context = {"course": course} | ({"title": title} if self.list_title else {})
        return super().changelist_view(request, context | (extra_context or {}))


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


def _page(request: HttpRequest, template: str, context: dict[str, Any]) -> TemplateResponse:
    request.current_app = admin.site.name
    return TemplateResponse(request, f"admin/courses/{template}.html", admin.site.each_context(request) | context)


def course_page(request: HttpRequest, course: Course, template: str, title: str, **context: object) -> HttpResponse:
    """Rendered at once, while the course's time zone is in force."""
    return _page(request, template, {"course": course, "title": f"{course.code}: {title}", **context}).render()


def require_instructor(request: HttpRequest, course: Course) -> None:
    if not access.instructs(request.user, course):
        raise PermissionDenied(f"Only an instructor of {course.code} can do this. Ask one of them.")


def who(request: HttpRequest) -> str:
    """For a material's history."""
    return colleagues.name_of(cast(User, request.user))


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def search_words(request: HttpRequest, name: str = "q") -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


def ids(texts: Iterable[str]) -> list[int]:
    """Those that can be a row's id."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 19]
