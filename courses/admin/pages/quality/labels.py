"""The labels that calibration goes by."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from courses.admin.support.downloads import csv_response
from courses.admin.support.scoping import course_page, ids
from courses.models import Course
from courses.services.quality import label_list

LABELS_A_PAGE = 50


def view(request: HttpRequest, course: Course) -> HttpResponseBase:
    if "remove" in request.POST:
        if label_list.remove(course, ids([request.POST["remove"]])):
            messages.success(request, "The label is removed.")
        return redirect(request.get_full_path())
    if "download" in request.GET:
        return csv_response(f"{course.code}-labels.csv", *label_list.as_table(course))
    labels = label_list.labels_of(course)
    page = Paginator(labels, LABELS_A_PAGE).get_page(request.GET.get("page"))
    return course_page(request, course, "labels", "labels", page=page, imported=any(one.imported for one in labels))
