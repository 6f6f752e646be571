"""Copies a course to a new term. Nothing that students asked or said goes with it."""

from datetime import datetime, timedelta
from typing import Any

from django.db import IntegrityError, models, transaction

from courses.models import Course, Embedding, Material, MaterialVersion
from courses.services.index import build_queue
from courses.services.quality.calibrated_settings import split_configuration
from ragcore import InvalidInput

BATCH = 500


def copy_course(course: Course, code: str, title: str, shift: timedelta) -> Course:
    """Times keep their hour on the course's clock. Approved answers may name old dates, so they wait for review."""
    if course.archives.filter(unpacked_at=None).exists():
        raise InvalidInput(f"An archive of {course.code} is still being unpacked. Try again when it is done.")
    _, uncalibrated = split_configuration(course)  # a calibration speaks only for the term that it was made in
    kept = {"language": course.language, "time_zone": course.time_zone, "configuration": uncalibrated}
    try:
        with transaction.atomic():
            new = Course.objects.create(code=code, title=title, **kept)
            for membership in course.memberships.all():
                _copy(membership, course=new)
            _copy_content(course, new, shift)
    except IntegrityError:
        raise InvalidInput("There is already a course with this code.") from None
    except OverflowError:
        raise InvalidInput("These dates would move a release time off the calendar.") from None
    _copy_vectors(course, new)
    build_queue.request_if_needed(new)
    return new


def _copy_content(course: Course, new: Course, shift: timedelta) -> None:
    def moved(row: Any) -> dict[str, datetime | None]:
        times = {"release_at": row.release_at, "withdraw_at": row.withdraw_at}
        return {name: moment and moment.astimezone(course.zone) + shift for name, moment in times.items()}

    copies: dict[int | None, Material] = {}
    for material in course.materials.select_related("current").defer("current__document"):
        twin = copies[material.pk] = _copy(material, course=new, current=None, **moved(material))
        if version := material.current:  # the file is shared, and kept for as long as any version uses it
            twin.current = MaterialVersion.objects.create(material=twin, file=version.file, checksum=version.checksum)
            twin.save(update_fields=["current"])
    for answer in course.approved_answers.prefetch_related("sources"):
        twin = _copy(answer, course=new, copied=True, **moved(answer))
        for source in answer.sources.all():
            _copy(source, answer=twin, material=copies.get(source.material_id))


def _copy_vectors(course: Course, new: Course) -> None:
    """So that the new term's index embeds nothing again."""
    ids = list(course.embeddings.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        rows = Embedding.objects.filter(pk__in=ids[start : start + BATCH])
        Embedding.objects.bulk_create([_twin(row, course=new) for row in rows], ignore_conflicts=True)


def _twin(row: models.Model, **changes: object) -> Any:
    fields = [field for field in row._meta.concrete_fields if not field.primary_key and field.name not in changes]
    return type(row)(**{field.attname: getattr(row, field.attname) for field in fields}, **changes)


def _copy(row: models.Model, **changes: object) -> Any:
    twin = _twin(row, **changes)
    twin.save()
    return twin
