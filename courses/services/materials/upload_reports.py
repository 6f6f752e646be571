"""What became of each file of an upload: taken, replaced, withheld, skipped or failed, and why."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from courses import access
from courses.models import Archive, Course, Material, MaterialVersion
from courses.services.materials import lookalikes, source_rules, versions
from courses.services.materials.materials import Change

TAKEN, WITHHELD, UNCHANGED, WAITING, SKIPPED, FAILED = "taken", "withheld", "unchanged", "waiting", "skipped", "failed"
REPLACED = "replaced"
_ORDER = (TAKEN, REPLACED, WITHHELD, UNCHANGED, WAITING, SKIPPED, FAILED)
LACKING = "lacking"  # the action of a material that its export no longer holds
NAMES_SHOWN = 3
_INCLUDES = re.compile(r"It includes (.+), which was not read with it\.")


@dataclass(frozen=True)
class Receipt:
    """What was done with a file when it arrived, before it was read. This is a stored format."""

    name: str
    action: str  # a Change, LACKING, SKIPPED or FAILED
    reason: str = ""


@dataclass(frozen=True)
class Line:
    name: str
    result: str
    notes: Sequence[str] = ()
    material: Material | None = None
    names: Sequence[str] = ()  # of all its files, if it stands for several


def with_state(materials: QuerySet[Material]) -> QuerySet[Material]:
    earlier = MaterialVersion.objects.filter(material=OuterRef("pk")).earlier()
    replaced_at = Subquery(earlier.values("replaced_at")[:1])
    earlier_id = Subquery(earlier.exclude(state=MaterialVersion.State.FAILED).values("pk")[:1])
    materials = materials.select_related("course", "current").defer("current__document")
    return materials.annotate(replaced_at=replaced_at, earlier_id=earlier_id)


def material_line(material: Material, receipt: Receipt | None = None) -> Line:
    version = material.current
    if version is None or version.state == MaterialVersion.State.FAILED:
        return Line(material.name, FAILED, [version.error] if version else [], material)
    hidden = access.why_hidden(material)
    replaced_at = getattr(material, "replaced_at", None) if not receipt or receipt.action == Change.REPLACED else None
    notes = [
        *([f"{hidden}."] if hidden else []),
        *_times_to_come(material),
        *source_rules.explain(material),
        *lookalikes.warnings(material),
        *([_replacement(material, replaced_at)] if replaced_at else []),
        *(["It is being read again, and its present text answers meanwhile."] if material.upcoming_id else []),
        *(["The file is the same, but its settings changed."] if receipt and receipt.action == Change.UPDATED else []),
        *([receipt.reason] if receipt and receipt.reason else []),
        *open_warnings(material),
        *([f"Left out: {'; '.join(version.withheld)}."] if version.withheld else []),
    ]
    if version.state != MaterialVersion.State.READY:
        result = WAITING
    elif receipt and receipt.action == Change.UNCHANGED:
        result = UNCHANGED
    else:
        result = WITHHELD if hidden else REPLACED if replaced_at else TAKEN
    return Line(material.name, result, notes, material)


def open_warnings(material: Material) -> list[str]:
    """The warnings of its reading, less those about included files that are materials of their own."""
    warnings = material.current.warnings if material.current else []
    included = {warning: found[1] for warning in warnings if (found := _INCLUDES.match(warning))}
    names = list(material.course.materials.values_list("name", flat=True)) if included else []
    return [w for w in warnings if w not in included or not any(_is_called(name, included[w]) for name in names)]


def _is_called(name: str, included: str) -> bool:
    """Each generator looks in folders of its own, and LaTeX leaves the suffix out."""
    path = "/" + "/".join(part for part in PurePosixPath(included).parts if part not in ("..", "/"))
    return f"/{name}".endswith((path, f"{path}.tex"))


def _replacement(material: Material, at: datetime) -> str:
    day = at.astimezone(material.course.zone).date()
    return f"It replaced another file on {day}, which can be restored until {day + versions.KEPT}."


def _times_to_come(material: Material) -> list[str]:
    """Those that `access.why_hidden` does not give."""
    release = material.opens_at if material.is_staff_only or material.override else None
    by_hand = ["Released by hand."] if material.override == Material.Override.RELEASED else []
    return by_hand + [
        f"{word} time: {access.when_in(time, material.course.zone)}."
        for word, time in [("Release", release), ("Withdrawal", material.closes_at)]
        if time and time > timezone.now()
    ]


def report(course: Course, receipts: Iterable[Receipt]) -> list[Line]:
    """The receipts, brought up to date with how the reading went."""
    materials = {material.name: material for material in with_state(course.materials.all())}
    lines, skipped = [], defaultdict(list)
    for receipt in receipts:
        if receipt.action == SKIPPED:
            skipped[receipt.reason].append(receipt.name)
        elif receipt.action == FAILED:
            lines.append(Line(receipt.name, receipt.action, [receipt.reason]))
        elif receipt.name in materials:
            lines.append(material_line(materials[receipt.name], receipt))
        else:
            skipped["It has since been removed or renamed."].append(receipt.name)
    lines += [_skipped_line(names, reason) for reason, names in skipped.items()]
    return sorted(lines, key=lambda line: _ORDER.index(line.result))


def _skipped_line(names: Sequence[str], reason: str) -> Line:
    if len(names) == 1:
        return Line(names[0], SKIPPED, [reason])
    more = f" and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return Line(f"{len(names):,} items", SKIPPED, [reason, f"({', '.join(names[:NAMES_SHOWN])}{more})"], names=names)


def archive_report(archive: Archive) -> list[Line]:
    return report(archive.course, [Receipt(**receipt) for receipt in archive.receipts])


def archive_failures(archive: Archive) -> list[Receipt]:
    """The archive itself, if it was refused, or those of its files that never became materials."""
    return [Receipt(**receipt) for receipt in archive.receipts if receipt["action"] == FAILED]


def course_report(course: Course) -> list[Line]:
    """Every material, those that need attention first."""
    lines = [material_line(material) for material in with_state(course.materials.order_by("name"))]
    return sorted(lines, key=lambda line: (line.result != FAILED, line.result != WAITING))


def summary(lines: Iterable[Line]) -> str:
    counts = Counter(line.result for line in lines for _ in line.names or [line.name])
    return ", ".join(f"{counts[result]} {result}" for result in _ORDER if counts[result]) or "no files"
