"""A course at a glance."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from courses import words
from courses.admin.support import charts
from courses.admin.support.fields import DayField
from courses.admin.support.scoping import course_page
from courses.components import registry
from courses.models import Course, RoutingOutcome
from courses.services.index import build_queue
from courses.services.metrics import dashboard, spending
from courses.services.metrics.metrics import metrics
from courses.services.metrics.totals import students_outcomes
from courses.services.review import approved, review, staff_questions
from courses.worker import health
from ragcore.values.answer import Status

GAPS_SHOWN = 8
USUAL_DAYS = 30


class RangeForm(forms.Form):
    start = DayField(label="From", required=False)
    end = DayField(label="to", required=False)

    def clean(self) -> None:
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start and end and end < start:
            raise forms.ValidationError("The last day is before the first.")

    def days(self, today: date) -> tuple[date, date]:
        given = self.cleaned_data if self.is_valid() else {}
        last = given.get("end") or max(today, given.get("start") or today)
        return given.get("start") or last - timedelta(USUAL_DAYS - 1), last


def view(request: HttpRequest, course: Course) -> HttpResponse:
    form, today = RangeForm(request.GET), dashboard.today(course)
    first, last = form.days(today)
    start, end = dashboard.midnight(course, first), dashboard.midnight(course, last + timedelta(1))
    figures, outcomes = metrics(course, start, end), students_outcomes(course, start, end)
    shortcuts = {
        "Last 7 days": today - timedelta(6),
        f"Last {USUAL_DAYS} days": today - timedelta(USUAL_DAYS - 1),
        "Whole term": dashboard.first_day(course),
    }
    return course_page(
        request,
        course,
        "dashboard",
        "dashboard",
        problems=form.errors,
        range_form=RangeForm(initial={"start": first, "end": last}),
        shortcuts=shortcuts,
        figures=figures,
        by_day=charts.columns(dashboard.by_period(course, first, last)),
        gaps=review.gaps(course, outcomes)[:GAPS_SHOWN],
        sure=_sure(dashboard.sample_accuracy(outcomes).get(Status.ANSWERED)),
        **_bars(figures),
        **_health(course),
    )


def _sure(labels: Any) -> dict[str, Any] | None:
    if not labels:
        return None
    wrong = labels.total() - labels[RoutingOutcome.Label.RIGHT]
    return {"checked": labels.total(), "wrong": wrong, "share": wrong / labels.total()}


def _bars(figures: dict[str, Any]) -> dict[str, Any]:
    by_status, by_operation = figures["by_status"], figures["cost"]["by_operation"]
    return {
        "answered_share": 1 - by_status[Status.REFUSED] / figures["decisions"] if figures["decisions"] else None,
        "verdicts": charts.bars(((name, by_status[key]) for key, name in words.VERDICTS.items()), [*words.VERDICTS]),
        "routes": charts.bars((words.plain(words.ROUTES, key), count) for key, count in figures["by_action"].items()),
        "labels": charts.bars([("Right", figures["right"]), ("Wrong", figures["wrong"])], ["answered", "refused"]),
        "tokens": charts.bars((words.OPERATIONS[key], used["tokens"]) for key, used in by_operation.items()),
    }


def _health(course: Course) -> dict[str, Any]:
    return {
        "build": build_queue.latest(course),
        "materials": dict(dashboard.material_states(course)),
        "spending": spending.status(course),
        "worker": health.worker_is_alive(),
        "unloaded": registry().failures,
        "distress": review.in_distress(course).count(),
        "sent": staff_questions.waiting(course).count(),
        "held": approved.held_back(course).count(),
    }
