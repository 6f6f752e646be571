"""Builds the components that a configuration names, each when it is first needed."""

import functools
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ragcore.config.configuration import Choice, Configuration, validated
from ragcore.extension import preparation
from ragcore.extension.component import Component, Kind, Model, Setup
from ragcore.extension.registry import Registry
from ragcore.index.atomic_folders import digest

logger = logging.getLogger(__name__)

# The matcher only chooses among answers that exist, so no calibration or cached answer depends on it.
_ANSWERING = tuple(kind for kind in Kind if kind is not Kind.MATCHER)


class Components:
    def __init__(self, configuration: Configuration, registry: Registry, setup: Setup) -> None:
        self.configuration, self.registry, self.setup = configuration, registry, replace(setup, _find=self.get)
        self._ready: dict[tuple[Kind, str, str], Any] = {}

    def names(self, kind: Kind) -> list[str]:
        return [choice.name for choice in self.configuration.components.get(kind, ())]

    def build(self, kind: Kind, name: str = "", options: Mapping[str, Any] | None = None) -> Any:
        """A new, cold instance: the chosen one of its kind, or the one named."""
        name = name or self.names(kind)[0]
        choice = next((c for c in self.configuration.components.get(kind, ()) if c.name == name), Choice(name))
        component = self.registry.get(kind, name)
        return component(validated(component.Options, {**choice.options, **(options or {})}, kind), self.setup)

    def get(self, kind: Kind, name: str = "", options: Mapping[str, Any] | None = None) -> Any:
        """The shared, warmed instance."""
        key = (kind, name or self.names(kind)[0], repr(options or {}))
        if key not in self._ready:
            component = self.build(kind, name, options)
            if preparation.students_are_waiting.is_set():
                preparation.refuse_to_wait_for(component.models_used())
            component.warm_up()
            self._ready.setdefault(key, component)
        return self._ready[key]

    def warm_up(self) -> None:
        """A component that cannot start is only logged here: it fails its own stage when a question comes."""
        for kind in Kind:
            for name in self.names(kind) if kind is not Kind.PARSER else ():
                try:
                    self.get(kind, name)
                except Exception as error:
                    logger.warning("The %s '%s' cannot start: %s", kind, name, error)

    def models(self, kinds: Iterable[Kind] = Kind) -> list[Model]:
        """Those that the chosen components would load now."""
        return [model for used in self._declared("models_used", kinds) for model in used]

    def fingerprints(self, kinds: Iterable[Kind] = _ANSWERING) -> list[tuple[str, str]]:
        return sorted({(str(model.role), model.fingerprint) for model in self.models(kinds)})

    def misfits(self) -> list[str]:
        """The roles in which another model is in use than a component's weights were fitted with."""
        in_use = self.fingerprints()
        fitted = (pair for models in self._declared("fitted_to") for pair in models.items())
        return [role for role, fingerprint in fitted if (role, fingerprint) not in in_use]

    def _declared(self, method: str, kinds: Iterable[Kind] = Kind) -> Iterator[Any]:
        in_use = [(kind, name) for kind in kinds for name in self.names(kind)]
        for kind, name in in_use:
            with suppress(Exception):  # a component that is broken fails its own stage
                component = self.registry.get(kind, name)
                in_use.extend({(Kind(other), called) for other, called in component.builds_on} - set(in_use))
                if getattr(component, method) is not getattr(Component, method):
                    yield getattr(self.build(kind, name), method)()

    @functools.cached_property
    def message_weights(self) -> dict[str, np.ndarray]:
        """The chosen embedder's own. It is not warmed for this, so that a cached answer needs no model."""
        with suppress(Exception):  # an embedder that is broken fails its own stage
            return {kind: np.array(row) for kind, row in self.build(Kind.EMBEDDER).message_weights().items()}
        return {}

    @functools.cached_property
    def scoring(self) -> str:
        """Names what evidence confidence comes from. A correction that was fitted to one scoring suits no other."""
        kinds = (Kind.RERANKER, Kind.EVIDENCE_SCORER)
        return digest([[self.names(kind) for kind in kinds], self.fingerprints(), list(self._declared("fitted_to"))])[
            :16
        ]

    @functools.cached_property
    def identity(self) -> dict[str, Any]:
        """Everything about the set-up that can change an answer."""
        chosen = {(kind, name) for kind in _ANSWERING for name in self.names(kind)}
        versions = [[e.kind, e.name, e.version] for e in self.registry.components() if (e.kind, e.name) in chosen]
        fingerprints = self.fingerprints()
        return {
            "configuration": self.configuration.describe(self.registry),
            "versions": versions,
            "language": self.setup.language,
            "models": fingerprints,
            # A component may read these without saying which it uses.
            "labels": {r: labels for r, labels in self.setup.models.items() if labels and r not in dict(fingerprints)},
        }
