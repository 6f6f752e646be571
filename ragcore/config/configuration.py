"""A course's choice of components and options, laid over the site's defaults.

A stored layer holds only what was set: {"reranker": [{"name": "mine", "options": {}}], "verdict": {"answer": 0.9}}.
"""

import copy
import json
import logging
import typing
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from ragcore.config.stage_options import StageOptions
from ragcore.errors import ConfigurationError
from ragcore.extension.component import Kind, Options
from ragcore.extension.registry import Registry

logger = logging.getLogger(__name__)

Layer = Mapping[str, Any]
_Options = TypeVar("_Options", bound=Options)

# Sources are not among these: a course has any number, each with an address and options of its own.
DEFAULT_COMPONENTS = {
    Kind.MATCHER: ["learned"],
    Kind.QUERY_SCORER: ["heuristic"],
    Kind.ROUTER: ["threshold"],
    Kind.EMBEDDER: ["sentence-transformers"],
    Kind.RETRIEVER: ["hnsw", "bm25"],
    Kind.RANKER: ["linear"],
    Kind.RERANKER: ["cross-encoder"],
    Kind.EVIDENCE_SCORER: ["learned"],
    Kind.GENERATOR: ["extractive"],
    Kind.PARSER: [],  # every installed parser is in use; one is listed only to hold its options
}


@dataclass(frozen=True)
class Choice:
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Configuration:
    components: Mapping[Kind, tuple[Choice, ...]]
    stages: StageOptions

    @classmethod
    def of(cls, *layers: Layer) -> "Configuration":
        """Later layers win. Components are not looked up, so one that was uninstalled fails only its own stage."""
        components = {kind: tuple(map(Choice, names)) for kind, names in DEFAULT_COMPONENTS.items()}
        groups: dict[str, dict[str, Any]] = {}
        for layer in layers:
            for key, value in layer.items():
                if key in components:
                    components[Kind(key)] = tuple(Choice(**choice) for choice in value)
                else:
                    groups.setdefault(key, {}).update(value)
        return cls(components, validated(StageOptions, groups))

    def describe(self, registry: Registry) -> dict[str, Any]:
        """The whole configuration in the stored form, with every default filled in."""
        described: dict[str, Any] = {}
        for kind, choices in self.components.items():
            described[kind] = []
            for choice in choices:
                try:
                    options = validated(registry.get(kind, choice.name).Options, choice.options).model_dump(mode="json")
                except ConfigurationError:
                    options = dict(choice.options)
                described[kind].append({"name": choice.name, "options": options})
        return described | self.stages.model_dump(mode="json")


def validated(model: type[_Options], values: Mapping[str, Any], owner: str = "") -> _Options:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(filter(None, [owner, *map(str, problem["loc"])]))
        raise ConfigurationError(f"{where}: {problem['msg'].removeprefix('Value error, ')}.") from None


def check_choices(kind: Kind, names: Sequence[str]) -> None:
    if not names or (len(names) > 1 and kind is not Kind.RETRIEVER):
        raise ConfigurationError(f"Name {'at least' if kind is Kind.RETRIEVER else 'exactly'} one {kind}.")


def with_settings(layer: Layer, settings: Iterable[str], registry: Registry, base: Layer | None = None) -> Layer:
    """The layer after KIND=NAME[,NAME] and KIND.OPTION=VALUE settings, checked as a whole."""
    editor = _Editor(layer, base or {}, registry)
    pairs = [setting.partition("=") for setting in settings]
    for key, equals, value in sorted(pairs, key=lambda pair: "." in pair[0]):  # components before their options
        if not equals:
            raise ConfigurationError(f"'{key}' is not of the form KIND=NAME or KIND.OPTION=VALUE.")
        editor.set(key.strip(), value.strip())
    Configuration.of(editor.base, editor.layer)
    return editor.layer


class _Editor:
    def __init__(self, layer: Layer, base: Layer, registry: Registry) -> None:
        self.layer, self.base, self.registry = copy.deepcopy(dict(layer)), base, registry

    def set(self, key: str, value: str) -> None:
        group, _, option = key.partition(".")
        group = group.replace("-", "_")
        if group in DEFAULT_COMPONENTS and option:
            self._set_component_option(Kind(group), option, value)
        elif group in DEFAULT_COMPONENTS:
            self._choose(Kind(group), [name.strip() for name in value.split(",") if name.strip()])
        elif group in StageOptions.model_fields:
            model = type(getattr(StageOptions(), group))
            option = _known_option(group, option, model.model_fields)
            self.layer.setdefault(group, {})[option] = _parsed(model, option, value)
        else:
            known = ", ".join([*DEFAULT_COMPONENTS, *StageOptions.model_fields])
            raise ConfigurationError(f"There is nothing called '{group}' to configure. There are: {known}.")

    def _current(self, kind: Kind) -> dict[str, dict[str, Any]]:
        layers = [{kind.value: layer[kind]} for layer in (self.base, self.layer) if kind in layer]
        return {choice.name: dict(choice.options) for choice in Configuration.of(*layers).components[kind]}

    def _store(self, kind: Kind, choices: Mapping[str, Mapping[str, Any]]) -> None:
        for name, options in choices.items():
            validated(self.registry.get(kind, name).Options, options, kind)
        self.layer[kind.value] = [{"name": name, "options": options} for name, options in choices.items()]

    def _choose(self, kind: Kind, names: list[str]) -> None:
        if kind is Kind.PARSER:
            raise ConfigurationError("Parsers are chosen by each file's content and name. Only their options are set.")
        check_choices(kind, names)
        current = self._current(kind)
        self._store(kind, {name: current.get(name, {}) for name in names})

    def _set_component_option(self, kind: Kind, path: str, value: str) -> None:
        """KIND.OPTION sets it on each chosen component that has it, and KIND.NAME.OPTION on one."""
        only, _, option = path.rpartition(".")
        choices = self._current(kind)
        names = [entry.name for entry in self.registry.components(kind)] if kind is Kind.PARSER else list(choices)
        if only and only not in names:
            raise ConfigurationError(f"'{only}' is not a {kind} of this course.")
        models = {name: self.registry.get(kind, name).Options for name in ([only] if only else names)}
        option = _known_option(kind, option, [name for model in models.values() for name in model.model_fields])
        for name, model in models.items():
            if option in model.model_fields:
                if why := model.model_fields[option].deprecation_message:
                    logger.warning("%s.%s is deprecated, and ignored. %s", kind, option, why)
                choices.setdefault(name, {})[option] = _parsed(model, option, value)
        self._store(kind, choices)


def _known_option(owner: str, option: str, known: Iterable[str]) -> str:
    option, known = option.replace("-", "_"), list(dict.fromkeys(known))
    if option not in known:
        raise ConfigurationError(f"The {owner} has no option '{option}'. It has: {', '.join(known) or 'none'}.")
    return option


def _parsed(model: type[Options], option: str, text: str) -> Any:
    annotation = model.model_fields[option].annotation
    if annotation is str:
        return text
    if typing.get_origin(annotation) in (tuple, list) and not text.startswith("["):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return json.loads(text)
    except ValueError:
        return text
