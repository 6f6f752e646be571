"""Changing, restoring and removing a material that is there. It takes effect at once."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from courses.models import Material
from courses.services.index import build_queue
from courses.services.materials import history, queued_archives, source_rules, versions, visibility
from ragcore import InvalidInput


@transaction.atomic
def edit(material: Material, changes: Mapping[str, Any], by: str, *, over_source: bool = False) -> None:
    """Only these fields are written, whatever else has changed since the material was loaded.

    They are `title`, `source_url`, `issued_at`, `metadata`, `include_notes`, `override`, `follows_source` and those
    of the schedule.
    """
    material = _locked(material)
    had_notes, schedule = material.include_notes, {name: changes[name] for name in visibility.OPEN if name in changes}
    with history.saving(material, by):
        material.edited_at = timezone.now()
        for name in changes.keys() & {"title", "source_url", "issued_at", "metadata", "include_notes"}:
            setattr(material, name, changes[name])
        if "follows_source" in changes:
            source_rules.set_followed(material, changes["follows_source"])
        visibility.set_schedule(material, schedule, over_source=over_source)
        if changes.get("override", material.override) != material.override:
            visibility.set_override(material, changes["override"])
        visibility.check_dates(material, schedule, with_source=over_source)
    if material.include_notes != had_notes:
        versions.read_again(material, cite_meanwhile=material.include_notes)
        build_queue.request_build(material.course)


def reread(materials: Iterable[Material]) -> None:
    courses = set()
    for material in materials:
        versions.read_again(material)
        courses.add(material.course)
    for course in courses:
        build_queue.request_build(course)


@transaction.atomic
def restore(material: Material, version_id: int | None, by: str) -> None:
    """An earlier file takes the current one's place. With no id, it is the one that a failed upload replaced."""
    material = _locked(material)
    earlier = versions.earlier(material).filter(pk=version_id).first() if version_id else versions.last_good(material)
    if earlier is None:
        raise InvalidInput(f"There is no such earlier version of {material.name}.")
    with history.saving(material, by) as notes:
        material.file_given_at = material.edited_at = timezone.now()
        material.issued_at = None  # it was the other file's
        versions.replace_file(material, str(earlier.file), earlier.checksum)
        notes.append("An earlier file was restored.")
    build_queue.request_build(material.course)


@transaction.atomic
def remove(material: Material, *, notify_worker: bool = True) -> None:
    """The build that this asks for erases its text from the index files and its vectors from the database."""
    if locked := Material.objects.select_for_update().filter(pk=material.pk).first():
        queued_archives.note_removal(locked)
        versions.delete(locked.versions.all())
        locked.delete()
    material.course.clear_cache()
    build_queue.request_build(material.course, notify_worker=notify_worker)


def _locked(material: Material) -> Material:
    if locked := Material.objects.select_for_update().filter(pk=material.pk).first():
        return locked
    raise InvalidInput(f"{material.name} has been removed.")
