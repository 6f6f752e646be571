"""The one validation of a course's settings, whether they are to be saved, evaluated or tested with students."""

import multiprocessing
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from courses import components
from courses.models import Course
from ragcore import AskcourseError, ConfigurationError, Unavailable
from ragcore.config.configuration import Configuration, Layer, check_choices
from ragcore.extension.component import Kind


def validate(course: Course, layer: Layer) -> None:
    """Raises ConfigurationError unless the course could answer with this layer in place of its own.

    Only the components that change are started, so that one which broke earlier blocks no other change.
    """
    language = course.active_build.language if course.active_build else components.DEFAULT_LANGUAGE
    proposed = components.components_for(Course(configuration=layer), language)
    components.check_language_model(proposed.configuration, components.configuration_of(course))
    _try_out(proposed, [kind for kind in Kind if layer.get(kind) != course.configuration.get(kind)])


def check_site_defaults() -> None:
    """A mistake in them would fail every course, so a server or a worker looks before it starts."""
    if components.site_layer():
        # In a child, since the caller goes on to fork, and a loaded model's threads would not go with it.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            child.submit(_try_site_defaults).result()


def _try_site_defaults() -> None:
    try:
        chosen = components.components_for(Course(), components.DEFAULT_LANGUAGE)
        components.check_language_model(chosen.configuration, Configuration.of())
        _try_out(chosen, [kind for kind in Kind if kind in components.site_layer()])
    except AskcourseError as error:
        raise ConfigurationError(f"ASKCOURSE_DEFAULTS is not valid: {error}") from None


def _try_out(proposed: components.Components, kinds: Iterable[Kind]) -> None:
    """A wrong model label shows only when the component starts. A model that is out of reach may come back."""
    for kind in kinds:
        if kind is Kind.PARSER:  # these start in the process that reads files
            continue
        check_choices(kind, proposed.names(kind))
        for name in proposed.names(kind):
            try:
                with suppress(Unavailable):
                    proposed.get(kind, name)
            except ConfigurationError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ConfigurationError(f"The {kind} '{name}' cannot start: {cause}") from error
