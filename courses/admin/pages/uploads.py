"""Uploading a course's files, and the list of what became of them."""

from collections import Counter
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from courses.admin.support.fields import FilesField, MetadataField, MomentField
from courses.admin.support.scoping import course_page, who
from courses.models import Course
from courses.services.index import build_queue
from courses.services.materials import ingest, upload_reports, versions
from courses.services.materials.materials import Change, MaterialSettings
from courses.worker import health

MATERIALS_A_PAGE = 100
ARCHIVES_SHOWN = 5
FAILURES_ANNOUNCED = timedelta(days=1)  # after that, only the list of archives tells of them


class UploadForm(forms.Form):
    files = FilesField(  # type: ignore[assignment]
        allow_empty_file=True,  # it fails on its own, and the others go in
        help_text="Choose as many as you like: documents, slides, sheets, a ZIP, or a Canvas or Moodle export. "
        f"A file replaces the material of the same name, whose old file is kept for {versions.KEPT.days} days.",
    )
    staff_only = forms.BooleanField(required=False, help_text="Never use these files to answer students.")
    release_at = MomentField(label="Release time", required=False, help_text="Keep them from students until then.")
    issued_at = MomentField(
        label="Date of issue", required=False, help_text="Where materials differ, the later comes first."
    )
    include_notes = forms.BooleanField(
        label="Include speaker notes", required=False, help_text="Let students see the notes under slides."
    )
    metadata = MetadataField()

    def settings(self, by: str) -> MaterialSettings:
        """A box that is left empty keeps what a replaced material had."""
        given = self.cleaned_data
        return MaterialSettings(
            metadata=given["metadata"],
            staff_only=given["staff_only"] or None,
            release_at=given["release_at"],
            issued_at=given["issued_at"],
            include_notes=given["include_notes"] or None,
            by=by,
        )


def materials_view(request: HttpRequest, course: Course) -> HttpResponse:
    build = build_queue.latest(course)  # before the lines, so that a page which shows no progress is up to date
    lines = upload_reports.course_report(course)
    page = Paginator(lines, MATERIALS_A_PAGE).get_page(request.GET.get("page"))
    archives = [
        (archive, upload_reports.archive_failures(archive)) for archive in course.archives.all()[:ARCHIVES_SHOWN]
    ]
    newest = {archive.name: (archive, failures) for archive, failures in reversed(archives)}.values()
    recently = timezone.now() - FAILURES_ANNOUNCED
    return course_page(
        request,
        course,
        "materials",
        "materials",
        build=build,
        stalled=health.is_stalled(build),
        summary=upload_reports.summary(lines),
        lines=page,
        archives=archives,
        failed_archives=[
            (archive, failures)
            for archive, failures in newest
            if failures and (archive.unpacked_at or recently) > recently
        ],
    )


def upload_view(request: HttpRequest, course: Course) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if not form.is_valid():
        return course_page(request, course, "upload", "upload files", form=form)
    receipts = ingest.take_uploads(course, form.cleaned_data["files"], form.settings(who(request)))
    refused = [receipt for receipt in receipts if receipt.action == upload_reports.FAILED]
    for receipt in refused:
        messages.error(request, f"The file {receipt.name} was not taken. {receipt.reason}")
    if stored := len(receipts) - len(refused):  # an archive has no receipt yet, and may still be refused
        counts = Counter(receipt.action for receipt in receipts)
        known = ", ".join(
            f"{counts[change]} {change}" for change in (Change.REPLACED, Change.UNCHANGED) if counts[change]
        )
        messages.success(request, f"Files received: {stored}" + (f" ({known})." if known else "."))
    # The list of materials reloads itself during a build, which would wipe a refusal before it was read.
    return redirect("admin:courses_course_upload" if refused else "admin:courses_course_materials", course.pk)


@require_POST
def build_view(request: HttpRequest, course: Course) -> HttpResponse:
    build_queue.request_build(course)
    return redirect("admin:courses_course_materials", course.pk)
