"""Comparing a course's settings with proposed ones: on questions that it has, or live with its students."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses.admin.pages.quality.runs import by_id, chosen_run, progress_of
from courses.admin.pages.settings import SettingsForm
from courses.admin.support.scoping import course_page, posted
from courses.admin.support.setting_changes import changes_of
from courses.models import Course, Evaluation, SplitTest
from courses.services.course import plugins
from courses.services.quality import ab_tests, evaluation_run, proposals
from ragcore import AskcourseError, ConfigurationError

RUNS_SHOWN = 10
CHANGES_A_PAGE = 25


class ProposalForm(SettingsForm):
    """Without the settings that would need an index of their own."""

    def __init__(self, course: Course, data: Any = None) -> None:
        super().__init__(course, data)
        self.sections = [section for section in self.sections if section.key not in proposals.NEED_AN_INDEX]
        for name in [name for name in self.fields if name.partition(".")[0] in proposals.NEED_AN_INDEX]:
            del self.fields[name]


class QuestionsForm(forms.Form):
    questions = forms.ChoiceField(label="Ask", choices=Evaluation.Questions.choices)
    most = forms.IntegerField(
        label="At most", initial=200, min_value=1, max_value=5000, help_text="200 questions take a minute or two."
    )


def propose_view(request: HttpRequest, course: Course) -> HttpResponse:
    form, questions = ProposalForm(course, posted(request)), QuestionsForm(posted(request))
    if form.is_valid() and questions.is_valid():
        try:
            changes = proposals.from_layer(course, form.layer)
            if request.POST.get("action") == "live":
                ab_tests.start(course, changes)
                return redirect("admin:courses_course_split_test", course.pk)
            evaluation_run.request(course, changes=changes, **questions.cleaned_data)
            return redirect("admin:courses_course_evaluation", course.pk)
        except AskcourseError as error:
            form.add_error(None, str(error))
    shown = {"form": form, "questions": questions, "live": ab_tests.running(course)}
    return course_page(request, course, "propose", "propose settings", **shown)


def view(request: HttpRequest, course: Course) -> HttpResponse:
    if request.method == "POST":
        try:
            changes = by_id(course.evaluations.all(), request.POST.get("run", "")).changes
            if request.POST.get("action") == "live":
                ab_tests.start(course, changes)
                return redirect("admin:courses_course_split_test", course.pk)
            was_testing = ab_tests.running(course)
            proposals.adopt(course, changes)
            if was_testing and not ab_tests.running(course):
                messages.warning(request, "That has ended the A/B test.")
            messages.success(request, "The proposed settings are saved, and apply from the next question.")
        except AskcourseError as error:
            messages.error(request, str(error))
        return redirect("admin:courses_course_evaluation", course.pk)
    runs = list(course.evaluations.defer("result")[:RUNS_SHOWN])
    shown = chosen_run(request, course.evaluations.all())
    return course_page(
        request,
        course,
        "evaluation",
        "evaluation",
        runs=[(run, changes_of(run)) for run in runs],
        live=ab_tests.running(course),
        **progress_of(request, runs),
        **(_result(request, course, shown) if shown else {}),
    )


def _result(request: HttpRequest, course: Course, run: Evaluation) -> dict[str, Any]:
    shown: dict[str, Any] = {"run": run, "changes": changes_of(run)}
    if run.state == run.State.DONE:
        changed = Paginator(evaluation_run.changed_questions(course, run.result), CHANGES_A_PAGE)
        table = list(evaluation_run.table(run.result))
        shown |= {"table": table[: evaluation_run.LEADING], "further": table[evaluation_run.LEADING :]}
        shown["changed"] = changed.get_page(request.GET.get("page"))
        if run.changes:
            shown["found"] = evaluation_run.in_words(run.result)
            shown["statistics"] = evaluation_run.statistics_in_words(run.result)
            shown["more_wrong"] = run.result["proposed"]["wrong"] > run.result["current"]["wrong"]
    return shown


def split_test_view(request: HttpRequest, course: Course) -> HttpResponse:
    tests = course.split_tests.all()
    if request.method == "POST":
        adopt = request.POST.get("action") == "adopt"
        try:
            ab_tests.end(by_id(tests, request.POST.get("run", "")), adopt=adopt)
            messages.success(request, f"The test has ended. All students get the settings of {'B' if adopt else 'A'}.")
        except AskcourseError as error:
            messages.error(request, str(error))
        return redirect("admin:courses_course_split_test", course.pk)
    test = by_id(tests, request.GET["run"]) if "run" in request.GET else tests.first()
    shown: dict[str, Any] = {}
    if test:
        shown = {
            "changes": changes_of(test),
            "report": ab_tests.report(test),
            "paused": not test.ended_at and ab_tests.why_paused(test),
            "causes": _causes(course, test),
        }
    shown |= {"test": test, "tests": tests[:RUNS_SHOWN], "is_small": ab_tests.has_few_students(course)}
    return course_page(request, course, "split_test", "A/B test", **shown)


def _causes(course: Course, test: SplitTest) -> list[plugins.Problem]:
    with suppress(ConfigurationError):  # its changes no longer go with the course's settings
        return plugins.problems(proposals.with_changes(course, test.changes)) if test.failed else []
    return []
