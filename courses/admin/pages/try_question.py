"""Asking a question as staff or as a student would, with all that went into the answer."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from courses import access, words
from courses.admin.support import charts
from courses.admin.support.fields import MomentField
from courses.admin.support.scoping import course_page, posted
from courses.models import Course
from courses.services.ask import ask
from courses.services.index import build_queue
from courses.services.metrics import spending
from ragcore import AskcourseError
from ragcore.stages.admit import LONGEST


class QuestionForm(forms.Form):
    question = forms.CharField(
        max_length=LONGEST,
        widget=forms.TextInput(
            {"autofocus": True, "class": "question", "dir": "auto", "aria-label": "Question", "placeholder": "Question"}
        ),
    )
    at = MomentField(label="As a student on", required=False)
    as_staff = forms.BooleanField(label="As staff, with hidden materials too", required=False)
    use_cache = forms.BooleanField(label="Reuse a saved answer", required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("at") and self.cleaned_data.get("as_staff"):
            raise forms.ValidationError("Staff see everything on any date. Clear the date, or the box “As staff”.")


def view(request: HttpRequest, course: Course) -> HttpResponse:
    form, shown = QuestionForm(posted(request), initial={"question": request.GET.get("question")}), {}
    if form.is_valid():
        given = form.cleaned_data
        caller = access.Caller(staff=given["as_staff"], at=given["at"], trial=True)
        options = {"use_cache": given["use_cache"], "explain": True, "origin": request.build_absolute_uri("/")}
        try:
            shown = _explained(course, ask(course.code, given["question"], caller, **options))
        except AskcourseError as error:
            form.add_error("question", str(error))
    shown |= {"form": form, "build": build_queue.latest(course), "spending": spending.status(course)}
    return course_page(request, course, "try", "try a question", **shown)


def _explained(course: Course, answer: dict[str, Any]) -> dict[str, Any]:
    ranked, steps = answer["ranked"], answer["trace"]
    present = dict.fromkeys(name for passage in ranked for name in passage.get("scores", {}))
    names = [name for name in dict.fromkeys([*words.SCORES, *present]) if name in present]
    return {
        "answer": answer,
        "outcome": course.outcomes.filter(answer_id=answer["id"]).first(),
        "failures": [step for step in steps if "error" in step],
        "score_names": [words.SCORES.get(name, f"Search: {name}") for name in names],
        "passages": [(passage, [passage.get("scores", {}).get(name) for name in names]) for passage in ranked],
        "rounds": [one for step in steps if step["stage"] == "context" for one in step.get("rounds", ())],
        "times": charts.time_bars(answer["timing_ms"]),
    }
