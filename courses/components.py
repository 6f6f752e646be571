"""The components that serve a course, built once a process for each distinct set-up."""

import functools
import json
from typing import Any

from django.conf import settings

from courses.models import Course
from ragcore import ConfigurationError, Limits, Setup
from ragcore.calibration.setup import setup_of
from ragcore.config.components import Components
from ragcore.config.configuration import Configuration, Layer, with_settings
from ragcore.extension.component import Kind
from ragcore.extension.registry import Registry
from ragcore.ingest.reading import IsolatedReader
from ragcore.llm.providers import Providers
from ragcore.llm.waiting_room import WaitingRoom
from ragcore.pipeline import Pipeline
from ragcore.run import Prices

DEFAULT_LANGUAGE = "en"
EMBEDDER_ROLE = "embedder"
NEED_A_MODEL = {Kind.GENERATOR: "openai-compatible", Kind.EVIDENCE_SCORER: "llm"}


@functools.cache
def registry() -> Registry:
    return Registry.discover()


def limits() -> Limits:
    return Limits(**settings.ASKCOURSE_LIMITS)


def prices() -> Prices:
    return Prices(**settings.ASKCOURSE_PRICES)


def providers() -> Providers:
    room = _waiting_room(max(1, settings.ASKCOURSE_WEB_THREADS // 2))
    return Providers(settings.ASKCOURSE_PROVIDERS, settings.ASKCOURSE_LOCAL_ONLY, room)


_waiting_room = functools.cache(WaitingRoom)


def prices_for(course: Course) -> Prices:
    provider = providers().offered.get(configuration_of(course).stages.llm.provider)
    return prices().of(provider) if provider else prices()


def setup_digest(chosen: Components) -> str:
    provider = providers().offered.get(chosen.configuration.stages.llm.provider)
    return setup_of(chosen, provider.model if provider else "")


def check_language_model(proposed: Configuration, present: Configuration) -> None:
    """Refuse a change that would fail at every question. A provider withdrawn earlier blocks no other change."""
    name = proposed.stages.llm.provider
    if name and name != present.stages.llm.provider:
        providers().get(name).headers()
    for kind, needy in NEED_A_MODEL.items():
        if not name and proposed.components[kind][0].name == needy:
            offered = ", ".join(providers().offered) or "none yet; the operator defines them in ASKCOURSE_PROVIDERS"
            raise ConfigurationError(
                f"The {kind} '{needy}' needs a language model: set llm.provider. Offered: {offered}."
            )


def site_layer() -> Layer:
    return _site_layer(tuple(settings.ASKCOURSE_DEFAULTS))


@functools.cache
def _site_layer(defaults: tuple[str, ...]) -> Layer:
    try:
        return with_settings({}, defaults, registry()) if defaults else {}
    except ConfigurationError as error:
        raise ConfigurationError(f"ASKCOURSE_DEFAULTS is not valid: {error}") from None


def configuration_of(course: Course) -> Configuration:
    return Configuration.of(site_layer(), course.configuration)


def components_for(course: Course, language: str) -> Components:
    """As the course is configured now. A build uses these."""
    return _components([site_layer(), course.configuration], language, settings.ASKCOURSE_MODELS, {})


def pipeline_for(course: Course) -> Pipeline:
    """As the course is configured now, but with the language and embedder that its active index was made with."""
    if (build := course.active_build) is None:
        return Pipeline(components_for(course, course.language or DEFAULT_LANGUAGE), prices(), providers())
    layers = [site_layer(), course.configuration, {Kind.EMBEDDER.value: [build.embedder]}]
    models = {**settings.ASKCOURSE_MODELS, EMBEDDER_ROLE: build.embedder_labels}
    indexed_with = build.fingerprints or {build.model: ""}  # release 0.1.0 kept only the name
    return Pipeline(_components(layers, build.language, models, indexed_with), prices(), providers())


def _components(layers: list[Layer], language: str, models: dict[str, Any], indexed_with: dict[str, str]) -> Components:
    description = json.dumps([layers, language, models, settings.ASKCOURSE_DEVICE, indexed_with])
    contents = _shared_components(description, registry(), ()).fingerprints(Kind)
    return _shared_components(description, registry(), tuple(contents))


@functools.lru_cache(maxsize=128)
def _shared_components(description: str, installed: Registry, contents: tuple[tuple[str, str], ...]) -> Components:
    """`contents` is only a key: when a model's files change, new components take over, without a restart."""
    layers, *setup = json.loads(description)
    return Components(Configuration.of(*layers), installed, Setup(*setup))


def parser_options(course: Course) -> dict[str, dict[str, Any]]:
    return {choice.name: dict(choice.options) for choice in configuration_of(course).components[Kind.PARSER]}


def parser_versions() -> dict[str, int]:
    return {entry.name: getattr(entry.component, "version", 1) for entry in registry().components(Kind.PARSER)}


def reader_for(course: Course) -> IsolatedReader:
    """Its child process starts only when a file is first read."""
    setup = Setup(course.language or DEFAULT_LANGUAGE, settings.ASKCOURSE_MODELS, settings.ASKCOURSE_DEVICE)
    return IsolatedReader(parser_options(course), setup, keep_child=True)
