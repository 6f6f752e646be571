"""Single materials, their passages, and the archives that they came in."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import DateTimeField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.views.decorators.http import require_POST

from courses import access
from courses.admin.pages import release
from courses.admin.support.fields import MetadataField, MomentField
from courses.admin.support.scoping import CourseScoped, OwnCourses, ReadOnly
from courses.models import Archive, Material, Passage
from courses.services.materials import materials, releases, upload_reports
from courses.services.students.citations import indexed_passages
from ragcore import InvalidInput

PASSAGES_A_PAGE = 100


class MaterialForm(forms.ModelForm):
    metadata = MetadataField()

    class Meta:
        model = Material
        fields = ["title", "staff_only", "release_at", "withdraw_at", "include_notes", "metadata"]
        field_classes = {"release_at": MomentField, "withdraw_at": MomentField}


@admin.register(Material)
class MaterialAdmin(CourseScoped):
    form = MaterialForm
    formfield_overrides = {DateTimeField: {"form_class": MomentField, "widget": MomentField.widget}}
    fields = ["course", "name", "state", "notes", "text", *MaterialForm.Meta.fields]
    readonly_fields = ["course", "name", "state", "notes", "text"]
    list_display = ["name", "course", "state", "notes", "text"]
    list_filter = [("course", OwnCourses), "staff_only", "current__state"]
    search_fields = ["name", "title"]
    ordering = ["course", "name"]
    actions = ["release_now", "withdraw_now", "make_staff_only", "read_again"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Material]:
        return upload_reports.with_state(super().get_queryset(request))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """Materials are added on their course's upload page."""
        courses = access.staffed_courses(request.user)
        if len(courses) == 1:
            return redirect("admin:courses_course_upload", courses[0].pk)
        messages.info(request, "Choose the course to upload to." if courses else "Add a course first.")
        return redirect("admin:index")

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        material = self.get_object(request, object_id)
        context = {"restorable": material and materials.restorable_version(material)}
        with timezone.override(material.course.zone if material else None):
            response = super().change_view(request, object_id, form_url, context)
            return response.render() if isinstance(response, TemplateResponse) else response

    @admin.display(ordering="current__state")
    def state(self, material: Material) -> str:
        return material.current.get_state_display() if material.current else ""

    def notes(self, material: Material) -> str:
        return format_html_join("", "<div>{}</div>", ([note] for note in upload_reports.material_line(material).notes))

    def text(self, material: Material) -> str:
        return format_html(
            '<a href="{}">See what was read</a>', reverse("admin:courses_material_text", args=[material.pk])
        )

    def _step(self, request: HttpRequest, queryset: QuerySet[Material], step: releases.Step) -> None:
        release.report(request, step, releases.apply(queryset, step))

    @admin.action(description="Release selected materials now", permissions=["change"])
    def release_now(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        self._step(request, queryset, releases.Step.RELEASE_NOW)

    @admin.action(description="Withdraw selected materials now", permissions=["change"])
    def withdraw_now(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        self._step(request, queryset, releases.Step.WITHDRAW_NOW)

    @admin.action(description="Make selected materials staff only", permissions=["change"])
    def make_staff_only(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        self._step(request, queryset, releases.Step.STAFF_ONLY)

    @admin.action(description="Read selected materials again", permissions=["change"])
    def read_again(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        materials.reread(queryset)
        messages.success(request, "They will be read again, and are not cited until that is done.")

    def save_model(self, request: HttpRequest, obj: Material, form: Any, change: bool) -> None:
        materials.save_material(obj)

    def delete_model(self, request: HttpRequest, obj: Material) -> None:
        materials.remove_material(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        for material in queryset:
            materials.remove_material(material)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("<object_id>/text/", guard(self.text_view), name="courses_material_text"),
            path("<object_id>/restore/", guard(require_POST(self.restore_view)), name="courses_material_restore"),
            *super().get_urls(),
        ]

    def text_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        material = self.get_or_404(request, object_id)
        passages = indexed_passages().filter(version__material=material).order_by("number")
        page = Paginator(passages, PASSAGES_A_PAGE).get_page(request.GET.get("page"))
        context = {"course": material.course, "line": upload_reports.material_line(material), "passages": page}
        return self.page(request, "text", f"What was read from {material.name}", **context)

    def restore_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        material = self.get_or_404(request, object_id)
        try:
            materials.restore(material)
        except InvalidInput as error:
            messages.error(request, str(error))
        return redirect("admin:courses_course_materials", material.course_id)


@admin.register(Passage)
class PassageAdmin(ReadOnly):
    course_path = "version__material__course"
    fields = ["version", "place", "kind", "trail", "text"]
    list_display = ["__str__", "version", "place", "kind", "opening"]
    list_filter = [(course_path, OwnCourses), "kind"]
    search_fields = ["text", "version__material__name"]
    ordering = ["version_id", "number"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Passage]:
        indexed = super().get_queryset(request) & indexed_passages()
        return indexed.select_related("version__material").defer("version__document")

    def place(self, passage: Passage) -> str:
        return passage.places

    def opening(self, passage: Passage) -> str:
        return passage.text[:120]


@admin.register(Archive)
class ArchiveAdmin(ReadOnly):
    list_display = ["name", "course", "created_at", "unpacked_at"]
    list_filter = [("course", OwnCourses)]

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        archive = self.get_or_404(request, object_id)
        lines = upload_reports.archive_report(archive)
        context = {
            "course": archive.course,
            "archive": archive,
            "lines": lines,
            "summary": upload_reports.summary(lines),
        }
        return self.page(request, "archive", f"Report on {archive.name}", **context)
