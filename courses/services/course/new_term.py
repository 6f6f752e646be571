"""Copies a course to a new term. Nothing that students asked or said goes with it."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import IntegrityError, models, transaction

from courses.models import Course, Embedding, Material
from courses.services.index import build_queue
from courses.services.materials import history, source_rules
from courses.services.quality.calibrated_settings import split_configuration
from ragcore import InvalidInput

BATCH = 500


def copy_course(course: Course, code: str, title: str, shift: timedelta, by: str = "") -> Course:
    """Times keep their hour on the course's clock. Approved answers may name old dates, so they wait for review."""
    if shift < timedelta():
        raise InvalidInput("The new term cannot begin before this one.")
    if course.archives.filter(unpacked_at=None).exists():
        raise InvalidInput(f"An archive of {course.code} is still being unpacked. Try again when it is done.")
    _, uncalibrated = split_configuration(course)  # a calibration speaks only for the term that it was made in
    kept = {"language": course.language, "time_zone": course.time_zone, "configuration": uncalibrated}
    try:
        with transaction.atomic():
            new = Course.objects.create(code=code, title=title, **kept, **_moved_term(course, shift))
            for membership in course.memberships.all():
                _copy(membership, course=new)
            for opt_out in course.digest_opt_outs.all():
                _copy(opt_out, course=new)
            _copy_content(course, new, shift, by)
    except IntegrityError:
        raise InvalidInput("There is already a course with this code.") from None
    except OverflowError:
        raise InvalidInput("These dates would move a release time off the calendar.") from None
    return new


def index_copy(course: Course, new: Course) -> None:
    """The second step, to be taken outside any transaction, since a large course has many vectors."""
    _copy_vectors(course, new)
    build_queue.request_if_needed(new)


def first_day(course: Course, old_start: date | None = None) -> list[Material]:
    """What students would see of a copy on its first day. With no date, what they see on whatever day that is."""
    start = datetime.combine(old_start, time(), course.zone) if old_start else None
    twins = [_for_a_new_term(material, course, timedelta()) for material in _own_materials(course).order_by("name")]
    return [
        twin
        for twin in twins
        if not (twin.is_staff_only or twin.override)
        and (not twin.opens_at or (start and twin.opens_at < start + timedelta(days=1)))
        and (not twin.closes_at or not start or twin.closes_at > start)
    ]


def _moved_term(course: Course, shift: timedelta) -> dict[str, date | None]:
    days = {"term_start": course.term_start, "term_end": course.term_end}
    return {name: day and day + shift for name, day in days.items()}


def _own_materials(course: Course) -> models.QuerySet[Material]:
    """Not what its sources brought, which nothing would keep current: the new term connects its own.

    Nor an export's announcements, which were news to the last class.
    """
    synced = course.materials.filter(synced_item__checksum=models.F("current__checksum"))
    announced = course.materials.filter(name__regex="(^|/)announcements/", origin__export__0__isnull=False)
    return course.materials.exclude(pk__in=synced).exclude(pk__in=announced)


def _moved(row: Any, course: Course, shift: timedelta) -> dict[str, datetime | None]:
    times = {"release_at": row.release_at, "withdraw_at": row.withdraw_at}
    return {name: moment and moment.astimezone(course.zone) + shift for name, moment in times.items()}


def _for_a_new_term(material: Material, new: Course, shift: timedelta) -> Material:
    """What was released or withdrawn by hand starts hidden. If it was released early, it waits for its date again."""
    released_at = material.override_at if material.override == Material.Override.RELEASED else None
    was_early = released_at and material.opens_at and released_at < material.opens_at
    override = Material.Override.HIDDEN if material.override and not was_early else Material.Override.NONE
    fresh = {"current": None, "upcoming": None, "override": override, "override_at": None, "outdated_at": None}
    twin = _twin(material, course=new, **fresh, **_moved(material, new, shift))
    source_rules.shift_dates(twin, shift)
    return twin


def _copy_content(course: Course, new: Course, shift: timedelta, by: str) -> None:
    copies: dict[int | None, Material] = {}
    for material in _own_materials(course).select_related("current").defer("current__document"):
        twin = copies[material.pk] = _for_a_new_term(material, new, shift)
        twin.save()
        held = [" It is held back, since it was released or withdrawn by hand there."] if twin.override else []
        history.note(twin, by, "".join([f"Copied from {course.code}.", *held]))
        if version := material.current:  # the file is shared, and kept for as long as any version uses it
            twin.current = twin.versions.create(
                file=version.file, checksum=version.checksum, uploaded_at=version.uploaded_at
            )
            twin.save(update_fields=["current"])
    for answer in course.approved_answers.prefetch_related("sources"):
        twin = _copy(answer, course=new, copied=True, **_moved(answer, new, shift))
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
