"""What the service keeps about its own work: builds, cached answers and outcomes."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.utils import flatten_fieldsets
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html_join

from courses import access
from courses.admin.scoping import CourseScoped, OwnCourses, ReadOnly
from courses.models import CacheEntry, IndexBuild, RoutingOutcome
from ragcore import Locator


def _quotes(references: list[dict[str, Any]], text_key: str) -> str:
    rows = ((cited["material"], Locator(**cited["locator"]), cited[text_key]) for cited in references)
    return format_html_join("", "<div><b>{}</b> {}<blockquote>{}</blockquote></div>", rows)


@admin.register(IndexBuild)
class IndexBuildAdmin(ReadOnly):
    columns = ("created_at", "course", "state", "progress", "passage_count", "embedded_count", "error")
    list_display = columns
    list_filter = [("course", OwnCourses), "state"]
    fields = [*columns, "notes", "language", "model", "attempts", "seen_at", "finished_at"]

    def progress(self, build: IndexBuild) -> str:
        return f"{build.step}: {build.done} of {build.total}" if build.step else ""

    def notes(self, build: IndexBuild) -> str:
        return "\n".join(build.warnings)


@admin.register(CacheEntry)
class CacheEntryAdmin(CourseScoped):
    """Deleting an entry invalidates it."""

    columns = ("question", "course", "status", "hits", "used_at", "expires_at")
    list_display = columns
    list_filter = [("course", OwnCourses), "status"]
    search_fields = ["question"]
    ordering = ["-used_at"]
    fields = [*columns, "answer", "citations"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[CacheEntry]:
        return super().get_queryset(request).filter(is_claim=False)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def answer(self, entry: CacheEntry) -> str:
        return entry.reply["text"]

    def citations(self, entry: CacheEntry) -> str:
        return _quotes(entry.reply["citations"], "text")


@admin.register(RoutingOutcome)
class RoutingOutcomeAdmin(CourseScoped):
    list_display = ["question", "course", "created_at", "status", "certainty", "action", "total_ms", "label", "trial"]
    list_filter = [("course", OwnCourses), "label", "trial", "degraded"]
    search_fields = ["question"]
    ordering = ["-pk"]
    show_full_result_count = False
    fieldsets = [
        (None, {"fields": ["question", "answer", "citations", "status", "certainty", "label", "rating"]}),
        (
            "Route",
            {"fields": ["course", "created_at", "trial", "action", "query_confidence", "reasons", "k", "rounds"]},
        ),
        (
            "Cost",
            {"fields": ["time_by_stage", "context_tokens", "fixed_tokens", "input_tokens", "output_tokens", "usd"]},
        ),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [name for name in flatten_fieldsets(self.fieldsets) if name != "label"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return access.is_operator(request.user)

    @admin.display(description="confidence", ordering="confidence")
    def certainty(self, outcome: RoutingOutcome) -> str:
        return f"{outcome.confidence:.2f}"

    def answer(self, outcome: RoutingOutcome) -> str:
        return outcome.detail.answer

    def citations(self, outcome: RoutingOutcome) -> str:
        return _quotes(outcome.detail.citations, "quote")

    def reasons(self, outcome: RoutingOutcome) -> str:
        return "\n".join(outcome.detail.reasons)

    def time_by_stage(self, outcome: RoutingOutcome) -> str:
        return ", ".join(f"{stage} {ms} ms" for stage, ms in outcome.detail.timing_ms.items())
