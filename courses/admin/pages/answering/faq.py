"""Importing and exporting approved answers."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from courses.admin.support.downloads import csv_response
from courses.admin.support.fields import FilesField, FilesInput
from courses.admin.support.scoping import course_page, posted, who
from courses.models import Course
from courses.services.review import faq
from ragcore import InvalidInput
from ragcore.ingest.faq.entries import ENDINGS

MOST_NOTES_SHOWN = 10


class ImportForm(forms.Form):
    file = FilesField(label="Files", widget=FilesInput({"accept": ",".join(ENDINGS)}))


def import_view(request: HttpRequest, course: Course) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            report = faq.import_faq(course, faq.uploaded(form.cleaned_data["file"]), who(request))
        except InvalidInput as error:
            form.add_error(None, f"Nothing was imported. {error}")
        else:
            messages.success(request, f"Approved answers: {report.summary}.")
            for note in report.notes[:MOST_NOTES_SHOWN]:
                messages.warning(request, note)
            if (more := len(report.notes) - MOST_NOTES_SHOWN) > 0:
                messages.warning(request, f"And {more} more such notes.")
            return redirect("admin:courses_course_approved", course.pk)
    return course_page(request, course, "import_faq", "import an FAQ", form=form)


def export_view(request: HttpRequest, course: Course) -> StreamingHttpResponse:
    return csv_response(f"{course.code}-approved-answers.csv", *faq.export_table(course))
