"""What became of each file of an upload: taken, withheld, skipped or failed, and why."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from courses import access
from courses.models import Archive, Course, Material, MaterialVersion
from courses.services.materials import Change

TAKEN, WITHHELD, UNCHANGED, WAITING, SKIPPED, FAILED = "taken", "withheld", "unchanged", "waiting", "skipped", "failed"
_ORDER = (TAKEN, WITHHELD, UNCHANGED, WAITING, SKIPPED, FAILED)


@dataclass(frozen=True)
class Receipt:
    """What was done with a file when it arrived, before it was read. This is a stored format."""

    name: str
    action: str  # a Change, SKIPPED or FAILED
    reason: str = ""


@dataclass(frozen=True)
class Line:
    name: str
    result: str
    notes: Sequence[str] = ()
    material: Material | None = None


def with_state(materials: QuerySet[Material]) -> QuerySet[Material]:
    return materials.select_related("course", "current").defer("current__document")


def material_line(material: Material, receipt: Receipt | None = None) -> Line:
    version = material.current
    if version is None or version.state == MaterialVersion.State.FAILED:
        return Line(material.name, FAILED, [version.error] if version else [], material)
    hidden = access.why_hidden(material)
    notes = [
        *([f"{hidden}."] if hidden else []),
        *([receipt.reason] if receipt and receipt.reason else []),
        *version.warnings,
        *([f"Left out: {'; '.join(version.withheld)}."] if version.withheld else []),
    ]
    if version.state != MaterialVersion.State.READY:
        result = WAITING
    elif receipt and receipt.action == Change.UNCHANGED:
        result = UNCHANGED
    else:
        result = WITHHELD if hidden else TAKEN
    return Line(material.name, result, notes, material)


def report(course: Course, receipts: Iterable[Receipt]) -> list[Line]:
    """The receipts, brought up to date with how the reading went."""
    materials = {material.name: material for material in with_state(course.materials.all())}
    lines = []
    for receipt in receipts:
        if receipt.action in (SKIPPED, FAILED):
            lines.append(Line(receipt.name, receipt.action, [receipt.reason]))
        elif receipt.name in materials:
            lines.append(material_line(materials[receipt.name], receipt))
        else:
            lines.append(Line(receipt.name, SKIPPED, ["It has since been removed."]))
    return sorted(lines, key=lambda line: _ORDER.index(line.result))


def archive_report(archive: Archive) -> list[Line]:
    return report(archive.course, [Receipt(**receipt) for receipt in archive.receipts])


def course_report(course: Course) -> list[Line]:
    """Every material, those that need attention first."""
    lines = [material_line(material) for material in with_state(course.materials.order_by("name"))]
    return sorted(lines, key=lambda line: (line.result != FAILED, line.result != WAITING))


def summary(lines: Iterable[Line]) -> str:
    counts = Counter(line.result for line in lines)
    return ", ".join(f"{counts[result]} {result}" for result in _ORDER if counts[result]) or "no files"
