"""Release times of many materials at once, and copying a course to a new term."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses import access
from courses.admin.support.fields import DayField, MomentField
from courses.admin.support.scoping import course_page, ids, posted, require_instructor, search_words, who
from courses.admin.support.submissions import once
from courses.models import Course
from courses.services.course import new_term
from courses.services.course.courses import find_course
from courses.services.materials import releases
from ragcore import InvalidInput

MATERIALS_A_PAGE = 200
NAMES_SHOWN = 5


class StepForm(forms.Form):
    step = forms.ChoiceField(label="With the ticked materials", choices=releases.Step, initial=releases.Step.RELEASE_AT)
    moment = MomentField(label="Date and time", required=False)


def report(request: HttpRequest, result: releases.Result) -> None:
    count = len(result.materials)
    messages.success(request, f"Applied to {count} material{'' if count == 1 else 's'}.")
    for words, names in (
        ("Still staff only, so students will not get them", result.still_staff_only),
        ("Still withdrawn (to bring them back, tick them alone and choose “Release now”)", result.still_withdrawn),
        ("No longer withdrawn", result.brought_back),
        ("The rule of the export or source is set aside for", result.over_source),
    ):
        if names:
            more = f" and {len(names) - NAMES_SHOWN} more" if len(names) > NAMES_SHOWN else ""
            messages.warning(request, f"{words}: {', '.join(names[:NAMES_SHOWN])}{more}.")


def release_view(request: HttpRequest, course: Course) -> HttpResponse:
    sought = search_words(request)
    materials, form = course.materials.filter(name__icontains=sought).order_by("name"), StepForm(posted(request))
    ticked = ids(request.POST.getlist("materials"))
    if form.is_valid():
        chosen = materials if "every" in request.POST else course.materials.filter(pk__in=ticked)
        try:
            if not chosen.exists():
                raise InvalidInput("Tick the materials to change.")
            report(request, releases.apply(chosen, **form.cleaned_data, by=who(request)))
            return redirect(request.get_full_path())
        except InvalidInput as error:
            form.add_error(None, str(error))
    page = Paginator(materials.select_related("current").defer("current__document"), MATERIALS_A_PAGE).get_page(
        request.GET.get("page")
    )
    lines = [(material, access.why_hidden(material)) for material in page]
    context = {"form": form, "page": page, "lines": lines, "sought": sought, "ticked": ticked}
    return course_page(request, course, "release", "release times", **context)


class CopyForm(forms.ModelForm):
    old_start = DayField(label="This term began on")
    new_start = DayField(
        label="The new term begins on",
        help_text="Release and withdrawal times move by the days between the two, and keep their hour.",
    )

    class Meta:
        model = Course
        fields = ["code", "title"]
        labels = {"code": "New code"}

    @property
    def shift(self) -> timedelta:
        return self.cleaned_data["new_start"] - self.cleaned_data["old_start"]


def copy_view(request: HttpRequest, course: Course) -> HttpResponse:
    require_instructor(request, course)
    form = CopyForm(posted(request), initial={"title": course.title, "old_start": course.term_start})
    if form.is_bound and "preview" not in request.POST:
        try:
            new = _copy_once(request, course, form)
        except InvalidInput as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"{new.code} is a copy of {course.code}. Check its times, and upload new files.")
            return redirect("admin:courses_course_release", new.pk)
    form.is_valid()
    start = form.cleaned_data.get("old_start") if form.is_bound else None
    shown = new_term.first_day(course, start)
    return course_page(request, course, "copy", "copy to a new term", form=form, shown=shown, is_dated=bool(start))


def _copy_once(request: HttpRequest, course: Course, form: CopyForm) -> Course:
    with once(request) as sent:
        if not sent.is_first:
            return find_course(request.POST["code"], access.staffed_courses(request.user))
        if not form.is_valid():
            raise InvalidInput("Nothing was copied. Please correct what is marked below.")
        given = form.cleaned_data
        new = new_term.copy_course(course, given["code"], given["title"], form.shift, who(request))
    new_term.index_copy(course, new)
    return new
