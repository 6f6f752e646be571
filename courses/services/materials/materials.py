"""Adding and replacing materials. What is replaced stops being cited at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from courses.components import limits
from courses.models import Archive, Course, Material, MaterialVersion
from courses.models.materials import EXTERNAL_ID_LENGTH, NAME_LENGTH, TITLE_LENGTH
from courses.services.materials import history, queued_archives, source_rules, upload_storage, versions, visibility
from courses.services.students.addresses import checked_address
from ragcore import InvalidInput
from ragcore.index.atomic_folders import file_checksum
from ragcore.ingest.archives import Entry
from ragcore.ingest.archives.sizes import describe_size
from ragcore.text.cleaning import clean_text

State = MaterialVersion.State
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
    source_url: str | None = None
    issued_at: datetime | None = None  # belongs to the file, so another file does not inherit it
    by: str = ""  # who uploads, for the history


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
    archive: Archive | None = None,
) -> Change:
    """Store a file under a name. The caller then asks for a build, which reads it.

    With an `external_id`, the material that has it is meant, whatever its name was. `entry` is what an export says,
    and `archive` the one that the file has waited in: if it has waited too long, this raises `Outdated`.
    """
    name, external_id = clean_name(name), clean_name(external_id)
    _check(name, path, external_id)
    checksum = file_checksum(path)
    meant = _meant(course, name, external_id)
    same = meant.filter(current__checksum=checksum).exclude(current__state=State.FAILED)
    kept = same.values_list("current__file", flat=True).first()
    stored = "" if kept and upload_storage.holds(kept) else upload_storage.keep(course, path)
    try:
        with transaction.atomic():
            material = meant.select_for_update().first() or Material(course=course, name=name)
            if archive:
                is_new_item = entry and entry.export and not material.pk
                queued_archives.check_not_removed(archive, name, checksum if is_new_item else None)
            is_outdated = archive and queued_archives.has_newer_file(material, archive)
            if not stored and not is_outdated and not same.exists():
                raise InvalidInput("The material was changed while it was being uploaded. Upload it again.")
            upload = _Upload(name, external_id, settings, entry, archive)
            change = upload.store(material, "" if is_outdated else stored, checksum)
        if is_outdated:
            raise queued_archives.Outdated("A newer file of this name was uploaded after this archive, and stays.")
    except BaseException as error:
        upload_storage.discard([stored])
        if isinstance(error, IntegrityError):
            raise InvalidInput("Another upload of this material came at the same time. Upload it again.") from error
        raise
    return change


@dataclass(frozen=True)
class _Upload:
    name: str
    external_id: str
    settings: MaterialSettings
    entry: Entry | None
    archive: Archive | None

    def store(self, material: Material, stored: str, checksum: str) -> Change:
        """Into a new or locked material. With nothing `stored`, it keeps its file."""
        before, created = _described(material), material.pk is None
        had_notes, had_suffix = material.include_notes, _suffix(material.name)
        with history.saving(material, self.settings.by) as notes:
            if stored:
                material.issued_at = self.entry.issued_at if self.entry else None
            self._describe(material)
            if stored and not created:
                notes.append("Its file was replaced.")
        may_hide_more = (had_notes and not material.include_notes) or had_suffix != _suffix(self.name)
        if stored:
            versions.replace_file(material, stored, checksum)
        elif (
            may_hide_more
            or had_notes != material.include_notes
            or (not self.external_id and _was_partly_read(material))
        ):
            versions.read_again(material, cite_meanwhile=not may_hide_more)
        else:
            return Change.UNCHANGED if _described(material) == before else Change.UPDATED
        return Change.ADDED if created else Change.REPLACED

    def _describe(self, material: Material) -> None:
        if material.name != self.name:
            queued_archives.note_removal(material)
        material.name, material.external_id = self.name, self.external_id or material.external_id
        if self.archive and queued_archives.has_newer_settings(material, self.archive):
            _apply(_only_stricter(self.settings, material), material, self.entry)
            return
        if not self.archive:
            material.file_given_at = material.edited_at = timezone.now()
        _apply(self.settings, material, self.entry)
        if not (self.entry and self.entry.export):  # refusing an export's item would drop what the export says of it
            visibility.check_dates(material, vars(self.settings), with_source=True)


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
    rules = [whose + name for whose in ("", "source_") for name in visibility.OPEN]
    own = ("name", "external_id", "title", "source_url", "issued_at", "metadata", "include_notes", "override")
    return [getattr(material, name) for name in (*own, *rules)]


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
    if settings.source_url is not None:
        material.source_url = checked_address(settings.source_url)
    material.issued_at = settings.issued_at or material.issued_at
    if settings.include_notes is not None:
        material.include_notes = settings.include_notes
    schedule = {name: value for name in visibility.OPEN if (value := getattr(settings, name)) is not None}
    if entry and entry.export:  # what comes with an export can only add to its rule
        source_rules.follow(material, source_rules.origin_in(entry), insist=schedule)
    visibility.set_schedule(material, schedule, over_source=not (entry and entry.export))


def _only_stricter(settings: MaterialSettings, material: Material) -> MaterialSettings:
    """Of settings that are older than the material's own, those that hide more."""
    given = {name: getattr(settings, name) for name in visibility.OPEN}
    kept: dict[str, Any] = {
        name: value if value and visibility.stricter(name, value, getattr(material, name)) == value else None
        for name, value in given.items()
    }
    return replace(
        settings,
        title=None if material.title else settings.title,
        source_url=None if material.source_url else settings.source_url,
        issued_at=None if material.issued_at else settings.issued_at,
        metadata={**settings.metadata, **material.metadata},
        include_notes=False if settings.include_notes is False else None,
        **kept,
    )
