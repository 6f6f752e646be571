"""Sources that were found to differ on something that was asked."""

from django.db.models import Exists, F, OuterRef, QuerySet

from courses import access
from courses.models import Course, SourceConflict


def all_open() -> QuerySet[SourceConflict]:
    """One ends when either material is replaced, or students no longer see it."""
    shown = [access.visible_materials(access.STUDENT).filter(current=OuterRef(side)) for side in ("later", "earlier")]
    return SourceConflict.objects.filter(*map(Exists, shown), dismissed=False)


def open_conflicts(course: Course) -> QuerySet[SourceConflict]:
    conflicts = all_open().filter(later__material__course=course)
    return conflicts.annotate(
        later_material=F("later__material"),
        later_name=F("later__material__name"),
        earlier_material=F("earlier__material"),
        earlier_name=F("earlier__material__name"),
    ).order_by("-pk")


def dismiss(course: Course, ids: list[int]) -> None:
    SourceConflict.objects.filter(pk__in=ids, later__material__course=course).update(dismissed=True)
