"""What the service keeps about its own work: builds and cached answers."""

from typing import Any, ClassVar

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import HttpRequest
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.text import Truncator

from courses import words
from courses.admin.support.days import clock_column, on_the_clock
from courses.admin.support.downloads import Downloadable
from courses.admin.support.scoping import OwnCourses, ReadOnly
from courses.models import CacheEntry, IndexBuild
from ragcore import Locator


def quotes(references: list[dict[str, Any]], text_key: str) -> str:
    rows = ((cited["material"], Locator(**cited["locator"]), cited[text_key]) for cited in references)
    return format_html_join("", "<div><b>{}</b> {}<blockquote>{}</blockquote></div>", rows) or "None"


def shortened(question: str) -> str:
    return Truncator(question).chars(120) or "(erased)"


def named_filter(column: str, heading: str, names: dict[str, str]) -> type[admin.SimpleListFilter]:
    """Django's own filter would read every row to learn the values, and show them raw."""

    class Named(admin.SimpleListFilter):
        title, parameter_name = heading, column

        def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
            return list(names.items())

        def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
            if (value := self.value()) is None:
                return queryset
            return queryset.filter(**{column: value}) if value in names else queryset.none()

    return Named


VerdictFilter = named_filter("status", "what the student got", words.VERDICTS)


@admin.register(IndexBuild)
class IndexBuildAdmin(ReadOnly):
    columns: tuple[Any, ...] = (
        clock_column("created_at", "asked for"),
        "course",
        "state",
        "progress",
        "passage_count",
        "embedded_count",
        "error",
    )
    list_display = columns
    list_filter = [("course", OwnCourses), "state"]
    list_select_related = ["course"]
    times: tuple[Any, ...] = (clock_column("seen_at", "last sign of life"), clock_column("finished_at", "finished"))
    readonly_fields: ClassVar[Any] = [*columns, "notes", "language", "model", "attempts", *times]
    fields = readonly_fields

    def progress(self, build: IndexBuild) -> str:
        return f"{build.step}: {build.done} of {build.total}" if build.step else ""

    def notes(self, build: IndexBuild) -> str:
        return "\n".join(build.warnings)


@admin.register(CacheEntry)
class CacheEntryAdmin(Downloadable):
    list_title = "Saved answers (the cache)"
    list_display = ["asked", "course", "verdict", "reused", "last_used", "kept_until"]
    list_filter = [("course", OwnCourses), VerdictFilter]
    list_select_related = ["course"]
    search_fields = ["question"]
    ordering = ["-used_at"]
    fields = ["question", "answer", "citations", "course", "verdict", "reused", "last_used", "kept_until"]
    actions = ["invalidate", "export"]
    sheet_header = ["Question", "Answer", "Students get", "Times reused", "Last used", "Kept until"]
    csv_columns = {
        "question": "question",
        "answer": KT("reply__text"),
        "status": "status",
        "hits": "hits",
        "last_used": "used_at",
        "expires": "expires_at",
    }

    def get_queryset(self, request: HttpRequest) -> QuerySet[CacheEntry]:
        return super().get_queryset(request).filter(is_claim=False)

    def sheet_row(self, entry: CacheEntry) -> list[object]:
        return [entry.question, self.answer(entry), self.verdict(entry), entry.hits, entry.used_at, entry.expires_at]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        return {name: action for name, action in super().get_actions(request).items() if name in self.actions}

    @admin.action(description="Forget the selected answers (invalidate)", permissions=["delete"])
    def invalidate(self, request: HttpRequest, queryset: QuerySet[CacheEntry]) -> None:
        count, _ = queryset.delete()
        messages.success(request, f"Forgotten: {count}. These questions will be worked out afresh.")

    @admin.display(description="question", ordering="question")
    def asked(self, entry: CacheEntry) -> str:
        return shortened(entry.question)

    @admin.display(description="students get", ordering="status")
    def verdict(self, entry: CacheEntry) -> str:
        return words.plain(words.VERDICTS, entry.status)

    @admin.display(description="times reused", ordering="hits")
    def reused(self, entry: CacheEntry) -> int:
        return entry.hits

    @admin.display(ordering="used_at")
    def last_used(self, entry: CacheEntry) -> str:
        return on_the_clock(entry.used_at, entry.course)

    @admin.display(ordering="expires_at")
    def kept_until(self, entry: CacheEntry) -> str:
        return on_the_clock(entry.expires_at, entry.course) if entry.expires_at > timezone.now() else "Expired"

    def answer(self, entry: CacheEntry) -> str:
        return entry.reply["text"]

    @admin.display(description="sources")
    def citations(self, entry: CacheEntry) -> str:
        return quotes(entry.reply["citations"], "text")
