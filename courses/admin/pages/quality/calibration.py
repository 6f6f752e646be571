"""A course's calibration: its labels and target, the promise in force, and each run's curve."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from courses.admin.pages.quality.curve import chart
from courses.admin.pages.quality.runs import by_id, chosen_run, progress_of
from courses.admin.support.fields import ChangesOnlyForm
from courses.admin.support.scoping import course_page
from courses.models import Calibration, CalibrationPolicy, Course
from courses.services.quality import calibrations, findings, question_sets
from ragcore import AskcourseError
from ragcore.calibration.thresholds import Finding, labels_missing, usual_labels
from ragcore.evaluation.records import MOST_BYTES

RUNS_SHOWN = 10


class PolicyForm(ChangesOnlyForm):
    class Meta:
        model = CalibrationPolicy
        fields = ["error_percent", "confidence_percent", "automatic"]
        help_texts = {"error_percent": "Of the answers with no warning. A stricter target needs more labels."}


class LabelsForm(forms.Form):
    file = forms.FileField(
        label="Question set",
        widget=forms.FileInput(attrs={"accept": ".csv,.tsv,.txt,.xlsx,.json,.jsonl"}),
        help_text="A spreadsheet (CSV or XLSX) with the columns question, material and, if you like, evidence. "
        "Material is the name of the file that answers the question; leave it empty if none does. "
        "Evidence is a few words, copied from that file, which a right answer has to hold.",
    )


def view(request: HttpRequest, course: Course) -> HttpResponse:
    action = request.POST.get("action")
    policy_form = PolicyForm(request.POST if action == "target" else None, instance=calibrations.policy_of(course))
    labels_form = LabelsForm(request.POST, request.FILES) if action == "import" else LabelsForm()
    try:
        if action and _act(request, course, action, policy_form, labels_form):
            return redirect("admin:courses_course_calibration", course.pk)
    except AskcourseError as error:
        if action != "import":
            messages.error(request, str(error))
            return redirect("admin:courses_course_calibration", course.pk)
        labels_form.add_error("file", str(error))
    policy, in_force = calibrations.policy_of(course), calibrations.in_force(course)
    cases = question_sets.for_calibration(course, calibrations.present_setup(course))
    runs = list(course.calibrations.all()[:RUNS_SHOWN])
    shown = chosen_run(request, course.calibrations.all())
    return course_page(
        request,
        course,
        "calibration",
        "calibration",
        policy=policy,
        policy_form=policy_form,
        labels_form=labels_form,
        labels=len(cases),
        sampled=sum(case.outcome is not None for case in cases),
        imported=course.labelled_questions.count(),
        missing=labels_missing(len(cases), policy.target),
        usual=usual_labels(policy.target),
        in_force=in_force,
        promise=in_force and findings.in_words(in_force),
        stale=in_force and calibrations.why_stale(in_force, course),
        runs=[(run, _standing(run, in_force)) for run in runs],
        **progress_of(request, runs),
        **(_result(shown, in_force, is_latest=shown == runs[0]) if shown else {}),
    )


def _act(request: HttpRequest, course: Course, action: str, policy_form: PolicyForm, labels_form: LabelsForm) -> bool:
    """False if a form has to be shown again."""
    if action in ("calibrate", "dry-run"):
        calibrations.request(course, dry_run=action == "dry-run")
    elif action == "settle":
        calibrations.settle_for(course, by_id(course.calibrations.all(), request.POST.get("run", "")))
    elif action == "undo":
        calibrations.undo(course, only=request.POST.get("run", ""))
        messages.success(request, "The calibration is undone. The limits are as they were before it.")
    elif action == "forget":
        messages.success(request, f"Imported questions removed: {question_sets.forget_imported(course)}.")
    elif policy_form.is_valid():
        policy_form.save()
        messages.success(request, "The target is saved. It applies from the next calibration.")
    elif labels_form.is_valid():
        file = labels_form.cleaned_data["file"]
        labels = question_sets.read(course, file.name, file.read(MOST_BYTES + 1))
        count = question_sets.store(course, labels.cases)
        messages.success(request, f"Questions imported: {count}.")
        for note in labels.notes:
            messages.warning(request, note)
    else:
        return False
    return True


def _standing(run: Calibration, in_force: Calibration | None) -> str:
    if run.state != run.State.DONE:
        return run.get_state_display()
    if run.applied_at:
        return "In force" if run == in_force else "Undone" if run.undone_at else "Replaced by a later one"
    return "Preview" if run.settings else "Target not proven"


def _result(run: Calibration, in_force: Calibration | None, *, is_latest: bool) -> dict[str, Any]:
    shown: dict[str, Any] = {"run": run, "standing": _standing(run, in_force)}
    if run.state == run.State.DONE:
        shown |= {"found": findings.in_words(run), "chart": chart(run.result)}
        if is_latest and run.result["finding"] != Finding.MET:
            shown["next_steps"] = True
            shown |= {"missed": findings.missed(run.result), "more_labels": findings.more_labels(run.result)}
            shown["reachable"] = round((run.result.get("reachable") or 0) * 100)
        shown["limits"] = {name.partition(".")[2]: value for name, value in run.settings.items()}
    return shown
