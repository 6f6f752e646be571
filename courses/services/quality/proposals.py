"""A proposed configuration, kept as the part of a layer that differs, so that all else follows the course."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from courses import components
from courses.models import Course
from courses.services.course import courses, settings_validation
from courses.services.index import build_queue
from courses.services.quality.tested_settings import described
from ragcore import ConfigurationError
from ragcore.config.configuration import Layer, with_settings
from ragcore.extension.component import Kind

NEED_AN_INDEX = (Kind.PARSER, Kind.EMBEDDER, "chunking")


def from_layer(course: Course, layer: Layer) -> dict[str, Any]:
    """What would turn the course's configuration into this one. It has to work on the index that the course has."""
    now, proposed = described(course.configuration), described(layer)
    changes: dict[str, Any] = {}
    for group, value in proposed.items():
        if value == now[group]:
            continue
        if group in NEED_AN_INDEX:
            raise ConfigurationError(
                f"A change of the {group} needs an index of its own. Try it on a copy of the course instead."
            )
        is_stage = isinstance(value, Mapping)
        changes[str(group)] = {key: new for key, new in value.items() if new != now[group][key]} if is_stage else value
    return changes


def from_settings(course: Course, settings: Iterable[str]) -> dict[str, Any]:
    """The same, from settings such as `configure` takes."""
    layer = with_settings(course.configuration, settings, components.registry(), components.site_layer())
    return from_layer(course, layer)


def with_changes(course: Course, changes: Layer) -> Course:
    """A copy of the course, which is never to be saved."""
    changed = copy.copy(course)
    changed.configuration = course.configuration | {
        group: {**course.configuration.get(group, {}), **value} if isinstance(value, Mapping) else value
        for group, value in changes.items()
    }
    components.configuration_of(changed)  # raises if they do not go together
    return changed


def validate(course: Course, changes: Layer) -> None:
    if changes:
        settings_validation.validate(course, with_changes(course, changes).configuration)


def adopt(course: Course, changes: Layer) -> None:
    courses.set_configuration(course, with_changes(course, changes).configuration)
    build_queue.request_if_needed(course)
