"""Reads the files of a course that are waiting, each in the capped child process."""

from django.db.models import F, QuerySet

from courses.components import limits, parser_options
from courses.models import Course, MaterialVersion
from courses.models.materials import TITLE_LENGTH
from courses.services.course.languages import languages_of
from courses.services.materials import materials, upload_storage
from courses.worker.progress import Progress
from ragcore import AskcourseError, ParseError, SourceFile
from ragcore.index.atomic_folders import digest
from ragcore.ingest.reading import IsolatedReader, document_to_json

State = MaterialVersion.State
MOST_ATTEMPTS = 2  # fewer than a build has, so that its last try gets past a file that takes the worker down


def current_versions(course_id: int, *states: str) -> QuerySet[MaterialVersion]:
    return MaterialVersion.objects.filter(material__course=course_id, material__current=F("pk"), state__in=states)


def read_pending(course: Course, reader: IsolatedReader, progress: Progress) -> None:
    options = parser_options(course)
    stamps = {notes: digest([options, notes]) for notes in (False, True)}
    for notes, stamp in stamps.items():
        already_read = course.materials.filter(include_notes=notes).exclude(current__state=State.PENDING)
        for material in already_read.exclude(current__reading=stamp):
            materials.read_again(material)
    pending = list(current_versions(course.pk, State.PENDING).select_related("material").order_by("pk"))
    for number, version in enumerate(pending):
        progress("Reading files", number, len(pending))
        _read(version, course, reader, stamps[version.material.include_notes])


def _read(version: MaterialVersion, course: Course, reader: IsolatedReader, stamp: str) -> None:
    row, material = MaterialVersion.objects.filter(pk=version.pk, state=State.PENDING), version.material
    if version.attempts >= MOST_ATTEMPTS:
        error = f"The worker stopped {version.attempts} times while reading this file. Upload it again, or split it."
        row.update(state=State.FAILED, error=error)
        return
    if not row.update(attempts=version.attempts + 1, reading=stamp):  # counted first, in case we never come back
        return
    try:
        with upload_storage.local_copy(str(version.file)) as path:
            document = reader.read(SourceFile(path, material.name, course.language, material.include_notes, limits()))
    except ParseError as error:
        row.update(state=State.FAILED, error=str(error))
        return
    except (AskcourseError, KeyboardInterrupt):  # no fault of the file's
        row.update(attempts=version.attempts)
        raise
    row.update(
        state=State.READ,
        document=document_to_json(document),
        title=document.title[:TITLE_LENGTH],
        languages=languages_of(document),
        warnings=list(document.warnings),
        withheld=list(document.withheld),
    )
