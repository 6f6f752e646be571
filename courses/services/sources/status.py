"""How a course's sources are doing, for its staff."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import OuterRef, QuerySet, Subquery

from courses.models import Course, CourseSource, Material, SourceSync
from courses.services.sources import expiry
from courses.services.sources.calling import installed, label_of
from courses.services.sources.syncing import OPEN


@dataclass(frozen=True)
class Status:
    source: CourseSource

    @property
    def label(self) -> str:
        return label_of(self.source.kind)

    @property
    def is_installed(self) -> bool:
        return self.source.kind in installed()

    @cached_property
    def latest(self) -> SourceSync | None:
        """Of the syncs that have ended."""
        return self.source.syncs.exclude(state__in=OPEN).first()

    @cached_property
    def open_sync(self) -> SourceSync | None:
        return self.source.syncs.filter(state__in=OPEN).last()

    @property
    def error(self) -> str:
        if not (self.latest and self.latest.error):
            return ""
        return self.latest.error + ("" if self.latest.is_permanent else " It will be tried again.")

    @property
    def deadline(self) -> datetime | None:
        return expiry.deadline(self.source)

    @property
    def has_expired(self) -> bool:
        return expiry.has_passed(self.source)

    @property
    def material_count(self) -> int:
        return self.source.items.exclude(material=None).count()

    @cached_property
    def reading_problems(self) -> list[tuple[str, str]]:
        """Of what was fetched: each material's name, with what the parser says."""
        materials = Material.objects.filter(synced_item__source=self.source).order_by("name")
        return [
            (name, problem)
            for name, error, warnings in materials.values_list("name", "current__error", "current__warnings")
            for problem in ([f"It could not be read. {error}"] if error else warnings or ())
        ]

    @property
    def removed_by_staff(self) -> list[str]:
        return sorted(map(str, self.source.items.filter(material=None)))

    @property
    def history(self) -> list[tuple[SourceSync, str]]:
        return [(job, summary(job)) for job in self.source.syncs.exclude(state__in=OPEN).exclude(changes=[])]


def of_course(course: Course) -> list[Status]:
    return [Status(source) for source in course.sources.defer("memory")]


def troubled(course: Course) -> list[Status]:
    """Those that staff should hear of on every page."""
    return [
        one for one in of_course(course) if one.has_expired or (one.error and one.latest and one.latest.is_permanent)
    ]


def all_failing() -> QuerySet[CourseSource]:
    """Of every course: those whose latest sync ended in an error."""
    ended = SourceSync.objects.filter(source=OuterRef("pk")).exclude(state__in=OPEN)
    return CourseSource.objects.alias(latest_error=Subquery(ended.values("error")[:1])).filter(latest_error__gt="")


def summary(job: SourceSync) -> str:
    counts = Counter(what.partition(",")[0].partition(" from ")[0] for _, what in job.changes)
    counts["failed"] = len(job.failures)
    return ", ".join(f"{count:,} {what}" for what, count in counts.most_common() if count) or "nothing changed"
