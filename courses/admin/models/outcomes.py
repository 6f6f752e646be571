"""Every question that was asked, with how it went."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import flatten_fieldsets
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import format_html

from courses import access, words
from courses.admin.models.records import VerdictFilter, named_filter, quotes, shortened
from courses.admin.pages.approved import add_address
from courses.admin.support import charts
from courses.admin.support.days import AskedSince, on_the_clock
from courses.admin.support.downloads import Downloadable
from courses.admin.support.scoping import OwnCourses
from courses.models import OutcomeDetail, RoutingOutcome
from courses.services.review import review

_PLAIN_COLUMNS = (
    *("status", "confidence", "label", "label_source", "vote", "rating", "from_staff", "trial", "degraded", "arm"),
    *("query_confidence", "cache_hit", "k", "rounds", "total_ms", "context_tokens", "input_tokens", "output_tokens"),
    *("usd", "reason"),
)


def _detail(outcome: RoutingOutcome) -> OutcomeDetail:
    """An empty one, if it has been erased."""
    return getattr(outcome, "detail", None) or OutcomeDetail()


@admin.register(RoutingOutcome)
class RoutingOutcomeAdmin(Downloadable):
    list_title = "Questions asked"
    list_display = ["asked", "course", "when", "verdict", "certainty", "route", "marked", "student_said"]
    list_filter = [
        ("course", OwnCourses),
        VerdictFilter,
        named_filter("label", "staff's mark", {"": "Not marked", **dict(RoutingOutcome.Label.choices)}),
        named_filter("vote", "student's vote", {"1": "Helpful", "0": "Not helpful"}),
        named_filter("distress", "support message", {"1": "Was shown"}),
        AskedSince,
        named_filter("action", "route", words.ROUTES),
        named_filter("trial", "who asked", {"0": "Students", "1": "Staff, as a trial"}),
        named_filter("degraded", "faults", {"1": "A part failed"}),
    ]
    list_select_related = ["course"]
    search_fields = ["question"]
    ordering = ["-pk"]
    actions = ["mark_right", "mark_wrong", "mark_should_refuse", "export"]
    radio_fields = {"label": admin.HORIZONTAL}
    fieldsets = [
        (None, {"fields": ["question", "answer", "citations", "verdict", "certainty", "label", "correct"]}),
        ("From the student", {"fields": ["course", "when", "asker", "student_said", "comment"]}),
        ("How it was looked up", {"fields": ["route", "reasons", "passages_used", "rounds", "faults"]}),
        ("Time and cost", {"fields": ["total_ms", "time_by_stage", "input_tokens", "output_tokens", "usd"]}),
    ]
    csv_columns = {
        "asked": "created_at",
        "question": "question",
        "answer": "detail__answer",
        "comment": "detail__comment",
        "route": "action",
        **{column: column for column in _PLAIN_COLUMNS},
    }

    sheet_related = ["course", "detail"]
    sheet_header = [
        *("Asked", "Asked by", "Question", "Answer", "Sources", "Result", "Confidence", "Staff's mark"),
        *("In the spot check", "Student said", "Student's comment", "How it was found", "A part failed"),
        *("Side of the A/B test", "Time (ms)", "Cost (USD)"),
    ]

    def sheet_row(self, outcome: RoutingOutcome) -> list[object]:
        detail, drawn = _detail(outcome), outcome.label_source == RoutingOutcome.LabelSource.SAMPLE
        sources = "; ".join(dict.fromkeys(cited["material"] for cited in detail.citations))
        return [
            *(outcome.created_at, self.asker(outcome), outcome.question, detail.answer, sources),
            *(self.verdict(outcome), round(outcome.confidence, 2), self.marked(outcome), drawn),
            *(self.student_said(outcome), detail.comment, self.route(outcome), outcome.degraded),
            *(outcome.arm.upper(), round(outcome.total_ms), outcome.usd),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in flatten_fieldsets(self.fieldsets) if name != "label"]

    def formfield_for_choice_field(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        choices = [*RoutingOutcome.Label.choices, ("", "Not marked")]
        return super().formfield_for_choice_field(db_field, request, label="Your mark", choices=choices, **kwargs)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.is_operator(request.user)

    def save_model(self, request: HttpRequest, obj: RoutingOutcome, form: Any, change: bool) -> None:
        row = RoutingOutcome.objects.filter(pk=obj.pk)
        if obj.label:
            review.label(row, obj.label)
        else:
            review.unlabel(row)

    def _mark(self, request: HttpRequest, queryset: QuerySet[RoutingOutcome], label: str) -> None:
        messages.success(request, f"Marked: {review.label(queryset, label)}.")

    @admin.action(description="Mark the selected replies right", permissions=["change"])
    def mark_right(self, request: HttpRequest, queryset: QuerySet[RoutingOutcome]) -> None:
        self._mark(request, queryset, RoutingOutcome.Label.RIGHT)

    @admin.action(description="Mark the selected replies wrong", permissions=["change"])
    def mark_wrong(self, request: HttpRequest, queryset: QuerySet[RoutingOutcome]) -> None:
        self._mark(request, queryset, RoutingOutcome.Label.WRONG)

    @admin.action(description="Mark that they should have been refused", permissions=["change"])
    def mark_should_refuse(self, request: HttpRequest, queryset: QuerySet[RoutingOutcome]) -> None:
        self._mark(request, queryset, RoutingOutcome.Label.SHOULD_REFUSE)

    @admin.display(description="question")
    def asked(self, outcome: RoutingOutcome) -> str:
        return shortened(outcome.question)

    @admin.display(ordering="created_at")
    def when(self, outcome: RoutingOutcome) -> str:
        return on_the_clock(outcome.created_at, outcome.course)

    @admin.display(description="asked by")
    def asker(self, outcome: RoutingOutcome) -> str:
        return "Staff, as a trial" if outcome.trial else "A student"

    @admin.display(description="result", ordering="status")
    def verdict(self, outcome: RoutingOutcome) -> str:
        if outcome.from_staff:
            return "Approved answer"
        return words.REASONS.get(outcome.reason) or words.plain(words.VERDICTS, outcome.status)

    @admin.display(description="confidence", ordering="confidence")
    def certainty(self, outcome: RoutingOutcome) -> str:
        return f"{outcome.confidence:.2f}"

    def route(self, outcome: RoutingOutcome) -> str:
        return words.plain(words.ROUTES, outcome.action)

    @admin.display(description="staff's mark", ordering="label")
    def marked(self, outcome: RoutingOutcome) -> str:
        return outcome.get_label_display()

    def student_said(self, outcome: RoutingOutcome) -> str:
        vote = {True: "Helpful", False: "Not helpful", None: ""}[outcome.vote]
        return ", ".join(filter(None, [vote, f"{outcome.rating} of 5" if outcome.rating else ""]))

    def comment(self, outcome: RoutingOutcome) -> str:
        return _detail(outcome).comment

    def answer(self, outcome: RoutingOutcome) -> str:
        return _detail(outcome).answer

    @admin.display(description="sources")
    def citations(self, outcome: RoutingOutcome) -> str:
        return quotes(_detail(outcome).citations, "quote")

    @admin.display(description="for later askers")
    def correct(self, outcome: RoutingOutcome) -> str:
        return format_html('<a href="{}">Write an approved answer</a>', add_address(outcome))

    def reasons(self, outcome: RoutingOutcome) -> str:
        return "\n".join([f"It scored {outcome.query_confidence:.0f} of 100 for clarity.", *_detail(outcome).reasons])

    def passages_used(self, outcome: RoutingOutcome) -> str:
        return f"{outcome.k}, with {outcome.context_tokens} tokens"

    def faults(self, outcome: RoutingOutcome) -> str:
        errors = _detail(outcome).errors
        return render_to_string("admin/courses/_failures.html", {"failures": errors}) if errors else "None"

    def time_by_stage(self, outcome: RoutingOutcome) -> str:
        return "\n".join(f"{bar.name}: {bar.value} ms" for bar in charts.time_bars(_detail(outcome).timing_ms))
