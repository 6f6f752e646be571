"""Makes a course's materials follow one whole listing of a source.

Who may see what is settled first, and needs no download. Only then is anything fetched, and last of all removed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from django.db import IntegrityError, transaction
from django.utils import timezone

from courses.components import limits
from courses.models import CourseSource, Material, SyncedItem
from courses.services.materials import edits, history, source_rules, upload_storage, versions, visibility
from courses.services.materials.materials import check_size
from courses.services.sources import expiry
from courses.services.sources.calling import label_of
from courses.services.sources.entries import Entry, suffix_of
from courses.worker.jobs import JobTaken
from ragcore import InvalidInput
from ragcore.index.atomic_folders import file_checksum
from ragcore.ingest.archives.names import unique_name


class Mirror:
    def __init__(self, source: CourseSource, entries: Sequence[Entry]) -> None:
        self._source, self._course, self._entries = source, source.course, entries
        self._by = f"Sync from {label_of(source.kind)}"
        links = source.items.select_related("material__current").defer("material__current__document")
        self._links = {link.key: link for link in links}
        self._gone = {key: self._links.pop(key) for key in self._links.keys() - {entry.key for entry in entries}}
        self.changes: dict[str, str] = {}  # by the material's name
        self.warnings: list[str] = []

    def follow_rules(self) -> None:
        # An LMS gives a new id to a file that is uploaded over another.
        gone_by_name = {link.described["name"]: link for link in self._gone.values()}
        for entry in self._entries:
            if entry.key not in self._links and (link := gone_by_name.pop(entry.name, None)):
                self._adopt(link, entry)
        for link in self._gone.values():
            if link.material and not source_rules.origin_of(link.material).lacking:
                with self._changing(link) as material:
                    if material:
                        source_rules.mark_lacking(material)
                        self.changes[material.name] = "withheld, as it is no longer there"
        for entry in self._entries:
            if link := self._links.get(entry.key):
                self._follow(link, entry)

    def wanted(self) -> list[Entry]:
        """Those whose content is to be fetched."""
        wanted = []
        for entry in self._entries:
            link = self._links.get(entry.key)
            if link and link.material and _has_staff_file(link):
                self.warnings.append(
                    f"{link.material.name} keeps the file that staff gave it. To undo that, remove it."
                )
            elif entry.item.content is not None and (link is None or (link.material and _may_differ(link, entry))):
                wanted.append(entry)
        return wanted

    def store(self, entry: Entry, path: Path) -> None:
        check_size(path, limits().file_bytes)
        checksum = file_checksum(path)
        if entry.key not in self._links and (moved := self._moved(checksum)):
            self._adopt(moved, entry)
            self._follow(moved, entry)
        link = self._links.get(entry.key) or SyncedItem(source=self._source, key=entry.key)
        stored = "" if link.checksum == checksum else upload_storage.keep(self._course, path)
        try:
            with self._changing(link) if link.pk else self._adding(link, entry) as material:
                if material and not _has_staff_file(link):
                    material.outdated_at = expiry.deadline(self._source)
                    if stored:
                        self._replace_file(material, stored, checksum)
                    link.stamp, link.checksum, link.is_behind = entry.stamp, checksum, False
        except IntegrityError:
            raise InvalidInput("A file of this name was uploaded at the same time.") from None
        finally:
            upload_storage.discard([stored])  # unless a version has it now

    def note_failure(self, entry: Entry) -> None:
        """Text that is known to be out of date answers no more questions."""
        if entry.stamp and (link := self._links.get(entry.key)) and not link.is_behind:
            with self._changing(link) as material:
                _fall_behind(link, material)

    def drop_gone(self) -> None:
        """A material that staff have worked on is only withheld, so that their work holds if it comes back."""
        for link in self._gone.values():
            with transaction.atomic():
                material = self._locked(link)
                if material and not material.edited_at and not _has_staff_file(link):
                    edits.remove(material, notify_worker=False)
                    link.delete()
                    self.changes[material.name] = "removed"

    def _moved(self, checksum: str) -> SyncedItem | None:
        """A folder or website knows a file only by its name."""
        return next((link for link in self._gone.values() if link.checksum == checksum), None)

    @cached_property
    def _edited_and_gone(self) -> dict[str, Material]:
        """By file name, those that staff worked on and that went at this sync."""
        materials = [link.material for link in self._gone.values() if link.material and link.material.edited_at]
        return {PurePosixPath(one.name).name: one for one in materials if one.name in self.changes}

    def _adopt(self, link: SyncedItem, entry: Entry) -> None:
        self._links[entry.key] = self._gone.pop(link.key)
        link.key, link.stamp = entry.key, ""
        SyncedItem.objects.filter(pk=link.pk).update(key=link.key, stamp="")

    def _follow(self, link: SyncedItem, entry: Entry) -> None:
        if link.material is None:
            return
        old, was = source_rules.origin_of(link.material), link.material.name
        if old == entry.origin and link.described == entry.described:
            return
        with self._changing(link) as material:
            if material is None:
                return
            source_rules.follow(material, entry.origin)
            if old.rule != entry.origin.rule and _may_differ(link, entry) and not _has_staff_file(link):
                _fall_behind(link, material)  # what is being shown may be a new text, of which we hold a draft
            self._describe(material, link, entry)
        if suffix_of(material.name) != suffix_of(was):  # another parser may withhold more
            versions.read_again(material, cite_meanwhile=False)
        self.changes.pop(was, None)
        self.changes[material.name] = f"renamed from {was}" if was != material.name else _in_words(old, entry.origin)

    def _describe(self, material: Material, link: SyncedItem, entry: Entry) -> None:
        """Only what the source says anew is written, so staff's own title or date stays until then."""
        new = {name: value for name, value in entry.described.items() if value != link.described.get(name)}
        if "name" in new and not _has_staff_file(link):
            others = self._course.materials.exclude(pk=material.pk or 0)
            is_taken = others.filter(name=entry.name).exists()
            material.name = unique_name(entry.name, set(others.values_list("name", flat=True)) if is_taken else ())
        if "issued_at" in new:
            material.issued_at = new["issued_at"] and datetime.fromisoformat(new["issued_at"])
        if "metadata" in new:
            before = link.described.get("metadata", {})
            kept = {key: value for key, value in material.metadata.items() if value != before.get(key)}
            material.metadata = new["metadata"] | kept
        material.title = new.get("title", material.title)
        material.source_url = new.get("source_url", material.source_url)
        link.described = entry.described

    def _replace_file(self, material: Material, stored: str, checksum: str) -> None:
        if material.current_id:
            history.note(material, self._by, "Its file was replaced.")
            self.changes[material.name] = "changed"
        versions.replace_file(material, stored, checksum)

    def _locked(self, link: SyncedItem) -> Material | None:
        if not CourseSource.objects.select_for_update().filter(pk=self._source.pk).values_list("pk"):
            raise JobTaken
        materials = self._course.materials.select_for_update(of=["self"]).select_related("current")
        link.material = materials.defer("current__document").filter(pk=link.material_id or 0).first()
        return link.material

    @contextmanager
    def _changing(self, link: SyncedItem) -> Iterator[Material | None]:
        """Saves the link and its material, which is None if staff have just removed it."""
        with transaction.atomic():
            if (material := self._locked(link)) is None:
                yield None
                return
            with history.saving(material, self._by):
                yield material
            link.save()

    @contextmanager
    def _adding(self, link: SyncedItem, entry: Entry) -> Iterator[Material]:
        with transaction.atomic():
            self._locked(link)
            material = Material(course=self._course, outdated_at=expiry.deadline(self._source))
            with history.saving(material, self._by):
                source_rules.follow(material, entry.origin)
                self._describe(material, link, entry)
                if material.name != entry.name:
                    _hide_like(material, self._course.materials.get(name=entry.name))
                elif earlier := self._edited_and_gone.get(PurePosixPath(entry.name).name):
                    _hide_like(material, earlier)  # it may have changed as it moved
            link.material = material
            yield material
            link.save()
        beside = "" if material.name == entry.name else ", beside another material of the same name"
        self.changes[material.name] = f"added{beside}"


def _may_differ(link: SyncedItem, entry: Entry) -> bool:
    return link.is_behind or not entry.stamp or entry.stamp != link.stamp


def _has_staff_file(link: SyncedItem) -> bool:
    current = link.material and link.material.current
    return bool(current and current.checksum != link.checksum)


def _fall_behind(link: SyncedItem, material: Material | None) -> None:
    if material:
        link.is_behind, material.outdated_at = True, timezone.now()


def _hide_like(material: Material, namesake: Material) -> None:
    """What staff keep from students does not reach them as a second copy."""
    visibility.set_schedule(material, {name: getattr(namesake, name) for name in visibility.OPEN}, over_source=False)
    if namesake.override == Material.Override.HIDDEN:
        visibility.set_override(material, namesake.override)


def _in_words(old: source_rules.Origin, new: source_rules.Origin) -> str:
    if old.rule["staff_only"] != new.rule["staff_only"]:
        return "hidden" if new.rule["staff_only"] else "no longer hidden"
    return "updated" if old.rule == new.rule else "given other times"
