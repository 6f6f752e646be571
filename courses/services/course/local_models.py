"""The models that the site's courses need on this machine."""

from contextlib import suppress

from django.db.models import QuerySet

from courses.components import pipeline_for
from courses.models import Course
from ragcore import ConfigurationError, Model
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest


def missing_models() -> list[Model]:
    needed: dict[tuple[str, str, str], Model] = {}
    for course in _one_course_a_set_up():
        with suppress(ConfigurationError):
            needed |= {(m.role, m.name, m.fingerprint): m for m in pipeline_for(course).components.models()}
    return [model for model in needed.values() if not model.is_ready]


def _one_course_a_set_up() -> QuerySet[Course]:
    """Health checks come often, and most courses are set up alike."""
    indexed = Course.objects.exclude(active_build=None)
    rows = indexed.values_list("pk", "configuration", "active_build__language", "active_build__embedder_model")
    alike = {digest([[layer.get(kind) for kind in Kind], index]): pk for pk, layer, *index in rows}
    return indexed.filter(pk__in=alike.values()).select_related("active_build")
