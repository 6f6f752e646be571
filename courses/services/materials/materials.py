"""Adding, replacing, changing and removing materials. What is replaced or removed stops being cited at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from courses.components import limits
from courses.models import Course, Material, MaterialVersion
from courses.models.materials import EXTERNAL_ID_LENGTH, NAME_LENGTH, TITLE_LENGTH
from courses.services.index import build_queue
from courses.services.materials import source_visibility, upload_storage
from ragcore import InvalidInput
from ragcore.index.atomic_folders import file_checksum
from ragcore.ingest.archives import Entry
from ragcore.ingest.archives.sizes import describe_size
from ragcore.text.cleaning import clean_text

State = MaterialVersion.State
EDITABLE = ["title", "metadata", "staff_only", "release_at", "withdraw_at", "include_notes"]
UPLOAD_AGAIN = "upload the file again"  # a parser's warning that says so is taken at its word


@dataclass(frozen=True)
class MaterialSettings:
    """What came with an upload. Whatever is None stays as the material had it, and metadata is added to its own."""

    title: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    staff_only: bool | None = None
    release_at: datetime | None = None
    withdraw_at: datetime | None = None
    include_notes: bool | None = None


class Change(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UPDATED = "updated"  # the same file, with another name or other settings
    UNCHANGED = "unchanged"


def clean_name(name: str) -> str:
    return " ".join(clean_text(name).splitlines()).strip()


def find_material(course: Course, name: str) -> Material:
    if material := course.materials.filter(name=clean_name(name)).first():
        return material
    raise InvalidInput(f"{course.code} has no material called '{clean_name(name)}'.")


def put_material(
    course: Course,
    name: str,
    path: Path,
    settings: MaterialSettings,
    *,
    external_id: str = "",
    entry: Entry | None = None,
) -> Change:
    """Store a file under a name. The caller then asks for a build, which reads it.

    With an `external_id`, the material that has it is meant, whatever its name was. `entry` is what an export says.
    """
    name, external_id = clean_name(name), clean_name(external_id)
    _check(name, path, external_id)
    checksum = file_checksum(path)
    meant = _meant(course, name, external_id)
    same = meant.filter(current__checksum=checksum).exclude(current__state=State.FAILED)
    stored = "" if same.exists() else upload_storage.keep(course, path)
    try:
        with transaction.atomic():
            material = meant.select_for_update().first() or Material(course=course, name=name)
            before, created = _described(material), material.pk is None
            if not stored and not same.exists():
                raise InvalidInput("The material was changed while it was being uploaded. Upload it again.")
            read_otherwise = _is_read_otherwise(material, name, settings)
            material.name, material.external_id = name, external_id or material.external_id
            _apply(settings, material, entry)
            material.save()
            if stored:
                _add_version(material, stored, checksum)
            elif read_otherwise or (not external_id and _was_partly_read(material)):
                read_again(material)
            else:
                return Change.UNCHANGED if _described(material) == before else Change.UPDATED
    except BaseException as error:
        upload_storage.discard([stored])
        if isinstance(error, IntegrityError):
            raise InvalidInput("Another upload of this material came at the same time. Upload it again.") from error
        raise
    return Change.ADDED if created else Change.REPLACED


def _meant(course: Course, name: str, external_id: str) -> QuerySet[Material]:
    named = course.materials.filter(name=name)
    if not external_id:
        return named
    known = course.materials.filter(external_id=external_id)
    in_the_way = named.exclude(external_id=external_id)
    if (in_the_way if known.exists() else in_the_way.exclude(external_id="")).exists():
        raise InvalidInput(f"Another material is already called '{name}'. Remove it, or give this one another name.")
    return known if known.exists() else named


def _described(material: Material) -> list[Any]:
    return [getattr(material, name) for name in ("name", "external_id", *EDITABLE)]


def _is_read_otherwise(material: Material, name: str, settings: MaterialSettings) -> bool:
    return settings.include_notes not in (None, material.include_notes) or _suffix(name) != _suffix(material.name)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _was_partly_read(material: Material) -> bool:
    warnings = material.versions.filter(pk=material.current_id or 0).values_list("warnings", flat=True).first()
    return any(UPLOAD_AGAIN in warning for warning in warnings or ())


def _check(name: str, path: Path, external_id: str) -> None:
    if not 0 < len(name) <= NAME_LENGTH:
        raise InvalidInput(f"A material's name needs 1 to {NAME_LENGTH} characters. Rename the file.")
    if len(external_id) > EXTERNAL_ID_LENGTH:
        raise InvalidInput(f"An external id has at most {EXTERNAL_ID_LENGTH} characters.")
    check_size(path, limits().file_bytes)


def check_size(path: Path, limit: int) -> None:
    if (size := path.stat().st_size) > limit:
        raise InvalidInput(
            f"The file is {describe_size(size)}, over the size limit of {describe_size(limit)}. "
            "Split it into smaller files, or ask the operator to raise the limit."
        )


def _apply(settings: MaterialSettings, material: Material, entry: Entry | None) -> None:
    material.metadata = {**material.metadata, **settings.metadata}
    if settings.title is not None:
        material.title = clean_name(settings.title)[:TITLE_LENGTH]
    if settings.include_notes is not None:
        material.include_notes = settings.include_notes
    source_visibility.set_visibility(
        material, {name: getattr(settings, name) for name in source_visibility.OPEN}, entry
    )


def _add_version(material: Material, stored: str, checksum: str) -> None:
    """Of the earlier versions, one that was ready is kept until the new one is."""
    with transaction.atomic():
        material.current = MaterialVersion.objects.create(material=material, file=stored, checksum=checksum)
        material.save(update_fields=["current"])
        delete_versions(material.versions.exclude(pk=material.current.pk).exclude(state=State.READY))


def delete_versions(versions: QuerySet[MaterialVersion]) -> None:
    stored = list(versions.values_list("file", flat=True))
    versions.delete()
    upload_storage.discard(stored)


def read_again(material: Material) -> None:
    """Give the current file a new version, which the next build reads."""
    with transaction.atomic():
        current = Material.objects.select_for_update(of=["self"]).filter(pk=material.pk, current__isnull=False)
        for stored, checksum in current.values_list("current__file", "current__checksum"):
            _add_version(material, stored, checksum)


def restorable_version(material: Material) -> MaterialVersion | None:
    """The version that a failed upload replaced."""
    if material.current is None or material.current.state != State.FAILED:
        return None
    return material.versions.filter(state=State.READY).defer("document").order_by("-pk").first()


def restore(material: Material) -> None:
    if (earlier := restorable_version(material)) is None:
        raise InvalidInput(f"{material.name} has no earlier version to restore.")
    _add_version(material, str(earlier.file), earlier.checksum)
    build_queue.request_build(material.course)


def save_material(material: Material) -> None:
    """Store a material's changed title, metadata, visibility or notes flag."""
    with transaction.atomic():
        notes_changed = not Material.objects.filter(pk=material.pk, include_notes=material.include_notes).exists()
        material.save(update_fields=EDITABLE)
        if notes_changed:
            reread([material])


def reread(materials: Iterable[Material]) -> None:
    courses = set()
    for material in materials:
        read_again(material)
        courses.add(material.course)
    for course in courses:
        build_queue.request_build(course)


def remove_material(material: Material, *, notify_worker: bool = True) -> None:
    """The build that this asks for erases its text from the index files and its vectors from the database."""
    with transaction.atomic():
        delete_versions(material.versions.all())
        material.delete()
        material.course.clear_cache()
        build_queue.request_build(material.course, notify_worker=notify_worker)
