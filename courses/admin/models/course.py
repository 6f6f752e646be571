"""A course's own form, and the addresses of all its pages."""

import zoneinfo
from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.choices import CallableChoiceIterator
from django.utils.html import format_html_join

from courses import access
from courses.admin.pages import (
    approved,
    dashboard,
    notifications,
    release,
    review,
    settings,
    sources,
    try_question,
    uploads,
)
from courses.admin.pages.access import colleagues, share
from courses.admin.pages.answering import faq, threads
from courses.admin.pages.quality import calibration, evaluation, labels
from courses.admin.support.fields import ChangesOnlyForm, DayField
from courses.admin.support.scoping import CourseScoped
from courses.models import Course
from courses.services.course import courses

_PAGES = {"dashboard": "Dashboard", "materials": "Materials", "try": "Try a question", "review": "Review"}
# Each is called with a course that the user is staff of, and in its time zone.
_COURSE_VIEWS: dict[str, Callable[..., HttpResponseBase]] = {
    "dashboard/": dashboard.view,
    "materials/": uploads.materials_view,
    "upload/": uploads.upload_view,
    "build/": uploads.build_view,
    "sources/": sources.view,
    "source/<str:kind>/": sources.form_view,
    "release/": release.release_view,
    "copy/": release.copy_view,
    "try/": try_question.view,
    "review/": review.view,
    "sample/": review.sample_view,
    "label/": review.label_view,
    "conflict/": review.conflict_view,
    "threads/": threads.view,
    "reply/": threads.reply_view,
    "import_faq/": faq.import_view,
    "export_faq/": faq.export_view,
    "approved/": approved.list_view,
    "approve/": approved.add_view,
    "answer/<int:pk>/": approved.change_view,
    "calibration/": calibration.view,
    "labels/": labels.view,
    "evaluation/": evaluation.view,
    "propose/": evaluation.propose_view,
    "split_test/": evaluation.split_test_view,
    "settings/": settings.view,
    "notifications/": notifications.view,
    "staff/": colleagues.view,
    "share/": share.view,
}


def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})]


class CourseForm(ChangesOnlyForm):
    term_start = DayField(
        label="First day of term", required=False, help_text="Says which year is meant by a date such as “14 October”."
    )
    term_end = DayField(label="Last day of term", required=False, help_text="Offered as the class link's last day.")

    class Meta:
        model = Course
        fields = ["code", "title", "language", "time_zone", "term_start", "term_end"]
        widgets = {"time_zone": forms.Select(choices=CallableChoiceIterator(_time_zones))}


@admin.register(Course)
class CourseAdmin(CourseScoped):
    course_path = "pk"
    form = CourseForm
    list_display = ["code", "title", "material_count", "pages"]
    search_fields = ["code", "title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Course]:
        return super().get_queryset(request).annotate(material_count=Count("materials")).order_by("folded_code")

    def _is_course_staff(self, request: HttpRequest) -> bool:
        return super()._is_course_staff(request) or self.has_add_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.may_add_course(request.user)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.is_operator(request.user)

    @admin.display(description="materials", ordering="material_count")
    def material_count(self, course: Any) -> int:
        return course.material_count

    @admin.display(description="")
    def pages(self, course: Course) -> str:
        links = [(reverse(f"admin:courses_course_{name}", args=[course.pk]), text) for name, text in _PAGES.items()]
        return format_html_join(" · ", '<a href="{}">{}</a>', links)

    def save_model(self, request: HttpRequest, obj: Course, form: Any, change: bool) -> None:
        courses.save_course(obj, form.changed_data)
        if not change and not access.is_operator(request.user):
            obj.memberships.create(user=cast(User, request.user))

    def response_post_save_add(self, request: HttpRequest, obj: Course) -> HttpResponseRedirect:
        return HttpResponseRedirect(reverse("admin:courses_course_dashboard", args=[obj.pk]))

    response_post_save_change = response_post_save_add

    def delete_model(self, request: HttpRequest, obj: Course) -> None:
        courses.delete_course(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Course]) -> None:
        for course in queryset:
            courses.delete_course(course)

    def get_urls(self) -> list[URLPattern]:
        own = [
            path(f"<object_id>/{route}", self._of_own_course(view), name=f"courses_course_{route.split('/')[0]}")
            for route, view in _COURSE_VIEWS.items()
        ]
        return own + super().get_urls()

    def _of_own_course(self, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        def scoped(request: HttpRequest, object_id: str, **more: object) -> HttpResponseBase:
            course = self.get_or_404(request, object_id)
            with timezone.override(course.zone):
                return view(request, course, **more)

        return self.admin_site.admin_view(scoped)
