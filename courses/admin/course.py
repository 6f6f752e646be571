from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html_join
from django.views.decorators.http import require_POST

from courses import access
from courses.admin import approved, calibration, colleagues, dashboard, evaluation, release, review, settings, trying
from courses.admin.forms import CourseForm, UploadForm
from courses.admin.scoping import CourseScoped
from courses.models import Course
from courses.services import builds, courses, health, ingest, reports
from courses.services.materials import Change

MATERIALS_A_PAGE = 100
_PAGES = {"dashboard": "Dashboard", "materials": "Materials", "try": "Try a question", "review": "Review"}
# Each is called with a course that the user is staff of, and in its time zone.
_COURSE_VIEWS: dict[str, Callable[..., HttpResponse]] = {
    "dashboard/": dashboard.view,
    "release/": release.release_view,
    "copy/": release.copy_view,
    "try/": trying.view,
    "review/": review.view,
    "sample/": review.sample_view,
    "label/": review.label_view,
    "reply/": review.reply_view,
    "approved/": approved.list_view,
    "approve/": approved.add_view,
    "answer/<int:pk>/": approved.change_view,
    "calibration/": calibration.view,
    "evaluation/": evaluation.view,
    "propose/": evaluation.propose_view,
    "split_test/": evaluation.split_test_view,
    "settings/": settings.view,
    "staff/": colleagues.view,
}


@admin.register(Course)
class CourseAdmin(CourseScoped):
    course_path = "pk"
    form = CourseForm
    list_display = ["code", "title", "material_count", "pages"]
    search_fields = ["code", "title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Course]:
        return super().get_queryset(request).annotate(material_count=Count("materials")).order_by("folded_code")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return access.is_operator(request.user)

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
        courses.save_course(obj)

    def response_add(self, request: HttpRequest, obj: Course, post_url_continue: str | None = None) -> HttpResponse:
        response = super().response_add(request, obj, post_url_continue)
        plain_save = "_save" in request.POST and "_popup" not in request.POST
        return redirect("admin:courses_course_upload", obj.pk) if plain_save else response

    def delete_model(self, request: HttpRequest, obj: Course) -> None:
        courses.delete_course(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Course]) -> None:
        for course in queryset:
            courses.delete_course(course)

    def get_urls(self) -> list[URLPattern]:
        views: dict[str, Any] = {
            "materials/": self.materials_view,
            "upload/": self.upload_view,
            "build/": require_POST(self.build_view),
            **{route: self._of_own_course(view) for route, view in _COURSE_VIEWS.items()},
        }
        own = [
            path(f"<object_id>/{route}", self.admin_site.admin_view(view), name=f"courses_course_{route.split('/')[0]}")
            for route, view in views.items()
        ]
        return own + super().get_urls()

    def _of_own_course(self, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        def scoped(request: HttpRequest, object_id: str, **more: object) -> HttpResponse:
            course = self.get_or_404(request, object_id)
            with timezone.override(course.zone):
                return view(request, course, **more)

        return scoped

    def materials_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        course = self.get_or_404(request, object_id)
        build = builds.latest(course)  # before the lines, so that a page which shows no progress is up to date
        lines = reports.course_report(course)
        return self.page(
            request,
            "materials",
            f"{course.code}: materials",
            course=course,
            build=build,
            stalled=build and build.state == build.State.QUEUED and not health.worker_is_alive(),
            summary=reports.summary(lines),
            lines=Paginator(lines, MATERIALS_A_PAGE).get_page(request.GET.get("page")),
            archives=course.archives.defer("receipts")[:5],
        )

    def upload_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        course = self.get_or_404(request, object_id)
        form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
        with timezone.override(course.zone):
            if not form.is_valid():
                return self.page(request, "upload", f"{course.code}: upload files", course=course, form=form).render()
        receipts = ingest.take_uploads(course, form.cleaned_data["files"], form.settings())
        refused = [receipt for receipt in receipts if receipt.action == reports.FAILED]
        for receipt in refused:
            messages.error(request, f"The file {receipt.name} was not taken. {receipt.reason}")
        if stored := len(form.cleaned_data["files"]) - len(refused):
            unchanged = sum(receipt.action == Change.UNCHANGED for receipt in receipts)
            messages.success(
                request, f"Files received: {stored}" + (f" ({unchanged} unchanged)." if unchanged else ".")
            )
        # The list of materials reloads itself during a build, which would wipe a refusal before it was read.
        return redirect("admin:courses_course_upload" if refused else "admin:courses_course_materials", course.pk)

    def build_view(self, request: HttpRequest, object_id: str) -> HttpResponse:
        course = self.get_or_404(request, object_id)
        builds.request_build(course)
        return redirect("admin:courses_course_materials", course.pk)
