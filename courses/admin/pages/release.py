"""Release times of many materials at once, and copying a course to a new term."""

from collections.abc import Sequence
from datetime import timedelta

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses import access
from courses.admin.support.fields import DayField, MomentField
from courses.admin.support.scoping import course_page, ids, posted, require_instructor, search_words
from courses.models import Course, Material
from courses.services.course import new_term
from courses.services.materials import releases
from ragcore import InvalidInput

MATERIALS_A_PAGE = 200


class StepForm(forms.Form):
    step = forms.ChoiceField(label="With the ticked materials", choices=releases.Step, initial=releases.Step.RELEASE_AT)
    moment = MomentField(label="Date and time", required=False)


def report(request: HttpRequest, step: str, changed: Sequence[Material]) -> None:
    messages.success(request, f"Changed {len(changed)} material{'' if len(changed) == 1 else 's'}.")
    hidden = [material.name for material in changed if material.staff_only]
    if hidden and step in (releases.Step.RELEASE_NOW, releases.Step.RELEASE_AT):
        more = f" and {len(hidden) - 5} more" if len(hidden) > 5 else ""
        messages.warning(request, f"Still staff only, so students will not get them: {', '.join(hidden[:5])}{more}.")


def release_view(request: HttpRequest, course: Course) -> HttpResponse:
    sought = search_words(request)
    materials, form = course.materials.filter(name__icontains=sought).order_by("name"), StepForm(posted(request))
    ticked = ids(request.POST.getlist("materials"))
    if form.is_valid():
        chosen = materials if "every" in request.POST else course.materials.filter(pk__in=ticked)
        try:
            if not chosen.exists():
                raise InvalidInput("Tick the materials to change.")
            report(request, form.cleaned_data["step"], releases.apply(chosen, **form.cleaned_data))
            return redirect(request.get_full_path())
        except InvalidInput as error:
            form.add_error(None, str(error))
    page = Paginator(materials, MATERIALS_A_PAGE).get_page(request.GET.get("page"))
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
    form = CopyForm(posted(request), initial={"title": course.title})
    if form.is_valid():
        try:
            new = new_term.copy_course(course, form.cleaned_data["code"], form.cleaned_data["title"], form.shift)
        except InvalidInput as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"{new.code} is a copy of {course.code}. Check its times, and upload new files.")
            return redirect("admin:courses_course_release", new.pk)
    return course_page(request, course, "copy", "copy to a new term", form=form)
