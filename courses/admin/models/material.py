"""Single materials, their passages, and the archives that they came in."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import DateTimeField, Q, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from courses import access
from courses.admin.pages import material_files, release
from courses.admin.support.days import clock_column
from courses.admin.support.fields import ChangesOnlyForm, MetadataField, MomentField
from courses.admin.support.scoping import CourseScoped, OwnCourses, ReadOnly, who
from courses.models import Archive, Material, Passage
from courses.services.materials import edits, releases, source_rules, upload_reports, visibility
from courses.services.students.citations import indexed_passages

PASSAGES_A_PAGE = 100
EVENTS_A_PAGE = 100


class MaterialForm(ChangesOnlyForm):
    metadata = MetadataField()
    follows_source = forms.BooleanField(
        label="Follow its source's rule",
        required=False,
        help_text="The stricter of that rule and your settings holds. Clear this to set the rule aside, "
        "until its export or source says something new.",
    )

    class Meta:
        model = Material
        fields = [
            "title",
            "source_url",
            "issued_at",
            "staff_only",
            "release_at",
            "withdraw_at",
            "override",
            "include_notes",
            "metadata",
        ]
        field_classes = {"issued_at": MomentField, "release_at": MomentField, "withdraw_at": MomentField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["follows_source"] = source_rules.is_followed(self.instance)

    def clean(self) -> dict[str, Any]:
        """A new date can end a release by hand, so the model's check has to see that."""
        changes = super().clean()
        schedule = {name: changes[name] for name in visibility.OPEN if name in changes}
        visibility.set_schedule(self.instance, schedule, over_source=False)
        return changes


class StaffOnly(admin.SimpleListFilter):
    """By the staff's own setting, or by the rule of the export or source."""

    title, parameter_name = "staff only", "staff_only__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("1", "Yes"), ("0", "No")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Material]) -> QuerySet[Material]:
        staff_only = Q(staff_only=True) | Q(source_staff_only=True)
        return queryset.filter({"1": staff_only, "0": ~staff_only}.get(self.value() or "", Q()))


@admin.register(Material)
class MaterialAdmin(CourseScoped):
    form = MaterialForm
    formfield_overrides = {DateTimeField: {"form_class": MomentField, "widget": MomentField.widget}}
    readonly_fields = ["course", "name", "state", "notes", "text", "source_rule"]
    list_display = ["name", "course", "state", "notes", "text"]
    list_filter = [("course", OwnCourses), StaffOnly, "override", "current__state"]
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

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        own = list(MaterialForm.Meta.fields)
        if obj and source_rules.origin_of(obj).rule != visibility.OPEN:
            own[own.index("include_notes") : 0] = ["source_rule", "follows_source"]
        return ["course", "name", "state", "notes", "text", *own]

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        material = self.get_object(request, object_id)
        with timezone.override(material.course.zone if material else None):
            response = super().change_view(request, object_id, form_url, material and material_files.context(material))
            return response.render() if isinstance(response, TemplateResponse) else response

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        material = self.get_or_404(request, object_id)
        page = Paginator(material.events.all(), EVENTS_A_PAGE).get_page(request.GET.get("page"))
        with timezone.override(material.course.zone):
            return self.page(
                request, "history", f"History of {material.name}", course=material.course, page=page
            ).render()

    @admin.display(description="Its source's rule")
    def source_rule(self, material: Material) -> str:
        rule, zone = source_rules.origin_of(material).rule, material.course.zone
        dated = (("Not before", rule["release_at"]), ("Not from", rule["withdraw_at"]))
        times = [f"{words} {access.when_in(at, zone)}." for words, at in dated if isinstance(at, datetime)]
        return " ".join([*(["Hidden from students."] if rule["staff_only"] else []), *times])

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
        release.report(request, releases.apply(queryset, step, by=who(request)))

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
        edits.reread(queryset)
        messages.success(request, "They will be read again, and their present text answers meanwhile.")

    def save_model(self, request: HttpRequest, obj: Material, form: Any, change: bool) -> None:
        edits.edit(obj, form.cleaned_data, who(request))

    def response_post_save_change(self, request: HttpRequest, obj: Material) -> HttpResponseRedirect:
        if "_changelist_filters" in request.GET:  # back to the list as it was filtered
            return super().response_post_save_change(request, obj)
        return HttpResponseRedirect(reverse("admin:courses_course_materials", args=[obj.course_id]))

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        material = self.get_object(request, object_id)
        response = super().delete_view(request, object_id, extra_context)
        return self.response_post_save_change(request, material) if material and request.POST else response

    def delete_model(self, request: HttpRequest, obj: Material) -> None:
        edits.remove(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Material]) -> None:
        for material in queryset:
            edits.remove(material)

    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("<object_id>/text/", guard(self.text_view), name="courses_material_text"),
            path("<object_id>/restore/", self._of_own(material_files.restore_view), name="courses_material_restore"),
            path("<object_id>/replace/", self._of_own(material_files.replace_view), name="courses_material_replace"),
            path(
                "<object_id>/file/<int:pk>/", self._of_own(material_files.download_view), name="courses_material_file"
            ),
            path(
                "<object_id>/page/<int:page>/", self._of_own(material_files.picture_view), name="courses_material_page"
            ),
            *super().get_urls(),
        ]

    def text_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        material = self.get_or_404(request, object_id)
        passages = indexed_passages().filter(version__material=material).order_by("number")
        page = Paginator(passages, PASSAGES_A_PAGE).get_page(request.GET.get("page"))
        context = {"course": material.course, "line": upload_reports.material_line(material), "passages": page}
        context["unclear"] = material_files.unclear_places(material) if page.number == 1 else []
        return self.page(request, "text", f"What was read from {material.name}", **context)

    def _of_own(self, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponse]:
        def scoped(request: HttpRequest, object_id: str, **more: object) -> Any:
            return view(request, self.get_or_404(request, object_id), **more)

        return self.admin_site.admin_view(scoped)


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
    list_display = ["name", "course", clock_column("created_at", "uploaded"), clock_column("unpacked_at", "unpacked")]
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
