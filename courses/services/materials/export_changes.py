"""Compares a course export with what earlier uploads of it left in the course."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from django.db import transaction

from courses.models import Course, Material
from courses.models.materials import NAME_LENGTH
from courses.services.materials import history, source_rules
from courses.services.materials.materials import clean_name
from ragcore.index.atomic_folders import file_checksum
from ragcore.ingest.archives import Entry, Export


class _File(NamedTuple):
    name: str
    item: str
    checksum: str


# Signs that a file is one that had another name, the surest first. An empty one says nothing.
_SIGNS: list[Callable[[_File], Hashable]] = [
    lambda file: file.item and (file.item, file.checksum),
    lambda file: file.item and (file.item, PurePosixPath(file.name).name),
    lambda file: file.item and (file.item, PurePosixPath(file.name).suffix),
    lambda file: (file.checksum, PurePosixPath(file.name).suffix),
]


def follow_moves(course: Course, entries: Sequence[Entry]) -> dict[str, str]:
    """Rename the materials whose items were renamed or moved, so that they keep what staff set.

    Returns the former names, by the names of the entries.
    """
    names = {clean_name(entry.name) for entry in entries}
    moved = {}
    for export in {entry.export for entry in entries if entry.export}:
        gone = [
            _File(material.name, source_rules.origin_of(material).item, material.current.checksum)
            for material in _materials_of(course, export)
            if material.name not in names and material.current
        ]
        if not gone:
            continue
        unused = {name for name in names if len(name) <= NAME_LENGTH}
        unused -= set(course.materials.values_list("name", flat=True))
        new = [
            _File(entry.name, entry.item, file_checksum(entry.path))
            for entry in entries
            if entry.export == export and clean_name(entry.name) in unused
        ]
        for was, now in _pairs(gone, new):
            course.materials.filter(name=was.name).update(name=clean_name(now.name))
            moved[now.name] = was.name
    return moved


def _pairs(gone: Iterable[_File], new: Iterable[_File]) -> Iterable[tuple[_File, _File]]:
    sides = (set(gone), set(new))
    for sign in _SIGNS:
        alike: dict[Hashable, tuple[list[_File], list[_File]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate(sides):
            for file in filter(sign, files):
                alike[sign(file)][side].append(file)
        for was, now in alike.values():
            if len(was) == len(now) == 1:
                sides[0].remove(was[0])
                sides[1].remove(now[0])
                yield was[0], now[0]


def withhold_lacking(course: Course, exports: Iterable[Export], taken: Collection[str], by: str) -> list[str]:
    """Make staff-only what these exports held before and no longer do. Returns the names."""
    identities = {identity for export in exports for identity in export.identities}
    if not identities:
        return []
    lacking = [material.pk for material in _materials_of(course, identities) if material.name not in taken]
    with transaction.atomic():
        materials = list(course.materials.filter(pk__in=lacking).select_for_update().order_by("name"))
        for material in materials:
            with history.saving(material, by):
                source_rules.mark_lacking(material)
    return [material.name for material in materials]


def _materials_of(course: Course, identities: Iterable[str]) -> list[Material]:
    wanted = set(identities)
    materials = course.materials.select_related("current").defer("current__document")
    return [material for material in materials if wanted.intersection(source_rules.origin_of(material).export)]
