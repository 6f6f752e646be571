"""Finding, creating, configuring and deleting courses."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from courses import components
from courses.models import Course, MaterialVersion
from courses.models.course import fold_code
from courses.services.course import settings_validation
from courses.services.course.typed_input import as_setting, by_name
from courses.services.index import build_queue
from courses.services.materials import upload_storage
from courses.services.quality import tested_settings
from courses.services.sources import connections
from courses.storage import retriever_indexes
from courses.storage.snapshots import course_folder
from ragcore import InvalidInput
from ragcore.config.configuration import Layer, with_settings
from ragcore.text.cleaning import clean_text


class UnknownCourse(InvalidInput):
    """There is no such course, or none that the caller may know of."""


def find_course(code: str, among: QuerySet[Course] | None = None) -> Course:
    """The course, with its active build loaded."""
    courses = Course.objects.all() if among is None else among
    code = clean_text(code)
    try:
        return courses.select_related("active_build").get(folded_code=fold_code(code))
    except Course.DoesNotExist:
        raise UnknownCourse(f"There is no course called '{code[:100]}'.") from None


def ensure_course(code: str, language: str | None = None) -> Course:
    """The course, created if it is new. A language such as "pt-BR" is taken as "pt"; "" asks for detection."""
    try:
        course = find_course(code)
    except UnknownCourse:
        course = Course(code=code.strip())
    if language is not None:
        course.language = language.strip().lower().replace("_", "-").partition("-")[0]
    try:
        course.clean_fields(exclude=["folded_code", "configuration", "active_build"])
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise InvalidInput(f"The course's {field} '{getattr(course, field)}' is not valid. {messages[0]}") from None
    try:
        with transaction.atomic():
            course.save(update_fields=["language"] if course.pk else None)
    except IntegrityError:  # another process has just created it
        return ensure_course(code, language)
    return course


def save_course(course: Course, changed: Collection[str]) -> None:
    # Saving every field could undo someone's change, or point the course back at a build that has been replaced.
    folded = ["folded_code"] if "code" in changed else []
    course.save(update_fields=[*changed, *folded] if course.pk else None)
    build_queue.request_if_needed(course)


def configure(course: Course, settings: Iterable[str], *, reset: bool = False) -> None:
    """Apply KIND=NAME and KIND.OPTION=VALUE settings: all of them, or none. The index may then need a build."""
    layer = with_settings(
        {} if reset else course.configuration, settings, components.registry(), components.site_layer()
    )
    set_configuration(course, layer)


def settings_of(course: Course) -> dict[str, Any]:
    return by_name(components.configuration_of(course).describe(components.registry()))


def change_settings(course: Course, values: Mapping[str, Any]) -> None:
    """As `settings_of` gives them. One that is sent back unchanged goes on following the site's default."""
    present, changes = settings_of(course), []
    for name, value in values.items():
        if name in present and value == present[name]:
            continue
        if isinstance(present.get(name), str) and not isinstance(value, str):
            raise InvalidInput(f"The setting '{name}' takes text.")
        changes.append(clean_text(as_setting(name, value)))
    configure(course, changes)


def set_configuration(course: Course, layer: Layer) -> None:
    """Change the course's own settings to these, if they are valid.

    What others have changed since the course was loaded stays: starting a component can take minutes.
    """
    settings_validation.validate(course, layer)
    with transaction.atomic():
        stored = Course.objects.select_for_update().get(pk=course.pk)
        earlier = stored.configuration
        stored.configuration = _merged(course.configuration, layer, earlier)
        components.configuration_of(stored)  # raises if the two changes do not go together
        stored.save(update_fields=["configuration"])
        tested_settings.end_overtaken_test(stored, earlier)
    course.configuration = stored.configuration


def _merged(old: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """Option by option in a stage's group, and kind by kind among components."""

    def merge(old: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
        changed = {key for key in {*old, *ours} if (key in old, old.get(key)) != (key in ours, ours.get(key))}
        return {key: theirs[key] for key in theirs if key not in changed} | {k: ours[k] for k in ours if k in changed}

    layer = merge(old, ours, theirs)
    for group in {key for one in (old, ours, theirs) for key, value in one.items() if isinstance(value, Mapping)}:
        layer[group] = merge(old.get(group, {}), ours.get(group, {}), theirs.get(group, {}))
        if not layer[group]:
            del layer[group]
    return layer


def delete_course(course: Course) -> None:
    folder = course_folder(course.pk)
    stored = [
        *MaterialVersion.objects.filter(material__course=course).values_list("file", flat=True),
        *course.archives.values_list("file", flat=True),
    ]
    for source in course.sources.select_related("course"):
        transaction.on_commit(partial(connections.revoke, source))
    course.delete()
    upload_storage.discard(stored)
    transaction.on_commit(retriever_indexes.discard_unused)
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
