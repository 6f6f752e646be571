"""Reads the files of a course that are waiting, each in the capped child process."""

from django.db.models import F

from courses.components import limits, parser_options, parser_versions
from courses.models import Course, MaterialVersion
from courses.models.materials import TITLE_LENGTH
from courses.services.course.languages import languages_of
from courses.services.materials import upload_storage, versions
from courses.worker.progress import Progress
from ragcore import AskcourseError, ParseError, SourceFile
from ragcore.index.atomic_folders import digest
from ragcore.ingest.reading import IsolatedReader, document_to_json

State = MaterialVersion.State
MOST_ATTEMPTS = 2  # fewer than a build has, so that its last try gets past a file that takes the worker down


def read_pending(course: Course, reader: IsolatedReader, progress: Progress) -> None:
    """Also reads again whatever was read by an earlier parser, or with other options."""
    stamps = {
        notes: digest([parser_options(course), parser_versions(), course.time_zone, notes]) for notes in (False, True)
    }
    for notes, stamp in stamps.items():
        read = MaterialVersion.objects.filter(material__include_notes=notes).exclude(state=State.PENDING)
        outdated = read.exclude(reading=stamp)
        versions.delete(outdated.filter(material__course=course, material__upcoming=F("pk")))
        for material in course.materials.filter(current__in=outdated.current(course.pk)):
            versions.read_again(material)
    waiting = MaterialVersion.objects.newest(course.pk).filter(state=State.PENDING)
    pending = list(waiting.select_related("material").order_by("pk"))
    for number, version in enumerate(pending):
        progress("Reading files", number, len(pending))
        _read(version, course, reader, stamps[version.material.include_notes])


def _read(version: MaterialVersion, course: Course, reader: IsolatedReader, stamp: str) -> None:
    row, material = (
        MaterialVersion.objects.filter(pk=version.pk, state=State.PENDING, replaced_at=None),
        version.material,
    )
    # What is cited meanwhile, if this is a new reading of the same file.
    cited = MaterialVersion.objects.filter(pk=material.current_id or 0, replaced_at=None).exclude(pk=version.pk)
    if version.attempts >= MOST_ATTEMPTS:
        error = f"The worker stopped {version.attempts} times while reading this file. Upload it again, or split it."
        row.update(state=State.FAILED, error=error, reading=stamp)
        return
    if not row.update(attempts=version.attempts + 1, reading=stamp):  # counted first, in case we never come back
        return
    try:
        with upload_storage.local_copy(str(version.file)) as path:
            source = SourceFile(
                path, material.name, course.language, material.include_notes, limits(), course.time_zone
            )
            document = reader.read(source)
    except upload_storage.FileLost as error:
        if cited.update(reading=stamp, warnings=[f"It could not be read again. {error}"]):
            row.delete()  # the text is all that is left of it
        row.update(state=State.FAILED, error=str(error))
        return
    except ParseError as error:
        row.update(state=State.FAILED, error=str(error))
        return
    except (AskcourseError, KeyboardInterrupt):  # no fault of the file's
        row.update(attempts=version.attempts)
        raise
    stored, languages = document_to_json(document), languages_of(document)
    if cited.values_list("document", flat=True).first() == stored:  # so links, history and saved answers all stay
        cited.update(reading=stamp, languages=languages, warnings=list(document.warnings))
        row.delete()
        return
    row.update(
        state=State.READ,
        document=stored,
        title=document.title[:TITLE_LENGTH],
        languages=languages,
        warnings=list(document.warnings),
        withheld=list(document.withheld),
    )
