"""Takes files, folders and archives into a course. The next build reads and indexes them."""

import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from pydantic import TypeAdapter

from courses.components import limits, reader_for
from courses.models import Archive, Course
from courses.services.index import build_queue
from courses.services.materials import export_changes, upload_storage
from courses.services.materials.file_listing import Gatherer, cannot_open
from courses.services.materials.materials import Change, MaterialSettings, check_size, clean_name, put_material
from courses.services.materials.queued_archives import Outdated
from courses.services.materials.upload_reports import FAILED, LACKING, SKIPPED, Receipt
from courses.worker.progress import Progress, quietly
from ragcore import InvalidInput, SourceFile
from ragcore.index.atomic_folders import file_checksum
from ragcore.ingest.archives import Entry, Export, Skipped, looks_like_archive
from ragcore.ingest.reading import IsolatedReader

_SETTINGS = TypeAdapter(MaterialSettings)


def take_paths(
    course: Course, paths: Iterable[Path], settings: MaterialSettings, progress: Progress = quietly
) -> list[Receipt]:
    """Archives are unpacked here and now. The caller sees to the build."""
    with reader_for(course) as reader:
        return _take(course, [(path, "") for path in paths], settings, reader, progress)


def take_uploads(course: Course, uploads: Iterable[UploadedFile], settings: MaterialSettings) -> list[Receipt]:
    """Quick enough for a request: archives are left to the worker, which is told to start."""
    intake, receipts = _Intake(course, settings), []
    try:
        for upload in uploads:
            name = clean_name(upload.name or "")
            with upload_storage.spooled(upload) as path:
                is_archive = looks_like_archive(SourceFile(path, name, limits=limits()))
                receipts += intake.defer(name, path) if is_archive else [intake.take(Entry(name, path))]
    finally:
        build_queue.request_if_needed(course)
    return receipts


def unpack_archives(course: Course, reader: IsolatedReader, progress: Progress) -> None:
    """Take in the archives that were left for the worker, in the order in which they came."""
    for archive in course.archives.filter(unpacked_at=None).order_by("pk"):
        stored = str(archive.file)
        try:
            with upload_storage.local_copy(stored) as path:
                settings = _SETTINGS.validate_python(archive.settings)
                receipts = _take(course, [(path, archive.name)], settings, reader, progress, archive)
        except upload_storage.FileLost as error:
            receipts = [Receipt(archive.name, FAILED, str(error))]
        done = {"receipts": [asdict(receipt) for receipt in receipts], "unpacked_at": timezone.now(), "file": ""}
        Archive.objects.filter(pk=archive.pk).update(**done)
        upload_storage.discard([stored])


def _take(
    course: Course,
    named_paths: Sequence[tuple[Path, str]],
    settings: MaterialSettings,
    reader: IsolatedReader,
    progress: Progress,
    archive: Archive | None = None,
) -> list[Receipt]:
    intake, receipts = _Intake(course, settings, archive), []
    with tempfile.TemporaryDirectory(prefix="askcourse-") as scratch:
        progress("Finding files", 0, len(named_paths))
        gatherer = Gatherer(reader, Path(scratch), course.language)
        found = [item for path, name in named_paths for item in gatherer.gather(path, name)]
        entries = [item for item in found if isinstance(item, Entry)]
        moved = export_changes.follow_moves(course, entries)
        for number, entry in enumerate(entries):
            progress("Storing files", number, len(entries))
            receipts.append(intake.take(entry, moved.get(entry.name, "")))
    exports = [item for item in found if isinstance(item, Export)]
    lacking = export_changes.withhold_lacking(course, exports, intake.taken, settings.by)
    receipts += [Receipt(name, LACKING) for name in lacking]
    return receipts + [_passed_over(item) for item in found if isinstance(item, Skipped)]


def _passed_over(item: Skipped) -> Receipt:
    return Receipt(clean_name(item.name), FAILED if item.failed else SKIPPED, item.reason)


class _Intake:
    """The files of one upload. One that fails stops none of the others."""

    def __init__(self, course: Course, settings: MaterialSettings, archive: Archive | None = None) -> None:
        self._course, self._settings, self._archive = course, settings, archive
        self.taken: set[str] = set()

    def take(self, entry: Entry, former_name: str = "") -> Receipt:
        name = clean_name(entry.name)
        try:
            if name in self.taken:
                return self._duplicate(name, entry.path)
            settings = _described(self._settings, entry)
            change = put_material(self._course, name, entry.path, settings, entry=entry, archive=self._archive)
        except Outdated as error:
            self.taken.add(name)
            return Receipt(name, SKIPPED, str(error))
        except upload_storage.StorageDown as error:
            if self._archive:  # it stays in the queue
                raise
            return Receipt(name, FAILED, str(error))
        except InvalidInput as error:
            return Receipt(name, FAILED, str(error))
        except OSError as error:
            return _passed_over(cannot_open(name, error))
        self.taken.add(name)
        if former_name:
            return Receipt(name, Change.UPDATED if change == Change.UNCHANGED else change, f"It was {former_name}.")
        return Receipt(name, change, entry.warning)

    def _duplicate(self, name: str, path: Path) -> Receipt:
        if self._course.materials.filter(name=name, current__checksum=file_checksum(path)).exists():
            return Receipt(name, SKIPPED, "The same file was given twice.")
        return Receipt(name, FAILED, "Another file of this upload has the same name. Rename one of them.")

    def defer(self, name: str, path: Path) -> list[Receipt]:
        """Nothing, unless the archive is refused."""
        try:
            check_size(path, limits().unpacked_bytes)
            stored = upload_storage.keep(self._course, path)
        except (InvalidInput, upload_storage.StorageDown) as error:
            return [Receipt(name, FAILED, str(error))]
        except OSError as error:
            return [_passed_over(cannot_open(name, error))]
        settings = _SETTINGS.dump_python(self._settings, mode="json")
        Archive.objects.create(course=self._course, name=name, file=stored, settings=settings)
        return []


def _described(given: MaterialSettings, entry: Entry) -> MaterialSettings:
    """What the uploader gave, over the export's title and metadata."""
    return replace(given, title=given.title or entry.title or None, metadata={**entry.metadata, **given.metadata})
