"""The models that the site's courses need on this machine."""

from contextlib import suppress

from courses.components import pipeline_for
from courses.models import Course
from ragcore import ConfigurationError, Model


def missing_models() -> list[Model]:
    needed: dict[tuple[str, str, str], Model] = {}
    set_ups = set()
    for course in Course.objects.exclude(active_build=None).select_related("active_build"):
        with suppress(ConfigurationError):
            set_ups.add(pipeline_for(course).components)
    for components in set_ups:
        needed |= {(model.role, model.name, model.fingerprint): model for model in components.models()}
    return [model for model in needed.values() if not model.is_ready]
