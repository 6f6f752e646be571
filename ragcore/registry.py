"""Finds installed plugins and holds their components by kind and name."""

import inspect
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import Any

import pluggy

from ragcore import hookspecs
from ragcore.component import Component, Kind
from ragcore.contracts import Embedder, EvidenceScorer, Generator, QueryScorer, Reranker, Retriever, Router
from ragcore.errors import ConfigurationError
from ragcore.hookspecs import API_VERSION, PROJECT
from ragcore.parser import Parser

logger = logging.getLogger(__name__)

BASES: dict[Kind, type[Component]] = {
    Kind.QUERY_SCORER: QueryScorer,
    Kind.ROUTER: Router,
    Kind.EMBEDDER: Embedder,
    Kind.RETRIEVER: Retriever,
    Kind.RERANKER: Reranker,
    Kind.EVIDENCE_SCORER: EvidenceScorer,
    Kind.GENERATOR: Generator,
    Kind.PARSER: Parser,
}


@dataclass(frozen=True)
class Registered:
    kind: Kind
    name: str
    component: type[Component]
    package: str
    version: str


@dataclass(frozen=True)
class LoadFailure:
    package: str
    version: str
    error: str


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._components: dict[tuple[Kind, str], Registered] = {}
        self.failures: list[LoadFailure] = []

    @classmethod
    def discover(cls) -> "Registry":
        """Load each entry point on its own, ours first so that no outside name displaces a built-in one."""
        registry = cls()
        points = [(p.dist.name if p.dist else p.module, p) for p in entry_points(group=PROJECT)]
        for package, point in sorted(points, key=lambda pair: (pair[0] != PROJECT, pair[0], pair[1].name)):
            version = point.dist.version if point.dist else ""
            try:
                registry.add(point.load(), package, version)
            except (Exception, SystemExit) as error:
                registry._report(package, version, f"{point.value} did not load: {type(error).__name__}: {error}")
        return registry

    def add(self, plugin: object, package: str, version: str = "") -> None:
        """Register a module or object that implements hooks."""
        wanted = getattr(plugin, "API_VERSION", API_VERSION)
        if wanted != API_VERSION:
            self._report(package, version, f"it needs plugin API {wanted}, and this askcourse has {API_VERSION}")
            return
        self._manager.register(plugin, name=f"{package}:{id(plugin)}")
        for caller in self._manager.get_hookcallers(plugin) or ():
            if not caller.has_spec():
                self._report(package, version, f"there is no hook called {caller.name}")
        for kind in Kind:
            for implementation in getattr(self._manager.hook, f"register_{kind}s").get_hookimpls():
                if implementation.plugin is plugin:
                    for component in implementation.function() or ():
                        self._add_component(kind, component, package, version)

    def _add_component(self, kind: Kind, component: Any, package: str, version: str) -> None:
        base, name = BASES[kind], getattr(component, "name", "")
        if not (inspect.isclass(component) and issubclass(component, base) and name):
            self._report(package, version, f"{component!r} is not a named subclass of {base.__name__}")
        elif inspect.isabstract(component):
            missing = ", ".join(sorted(getattr(component, "__abstractmethods__", ())))
            self._report(package, version, f"the {kind} '{name}' lacks {missing}")
        elif taken := self._components.get((kind, name)):
            self._report(package, version, f"the {kind} name '{name}' is already taken by {taken.package}")
        else:
            self._components[kind, name] = Registered(kind, name, component, package, version)

    def _report(self, package: str, version: str, error: str) -> None:
        logger.warning("Plugin %s: %s", package, error)
        self.failures.append(LoadFailure(package, version, error))

    def components(self, kind: Kind | None = None) -> list[Registered]:
        """Built-in components come first."""
        return [entry for entry in self._components.values() if kind in (None, entry.kind)]

    def get(self, kind: Kind, name: str) -> type[Component]:
        if entry := self._components.get((kind, name)):
            return entry.component
        if not self._components:
            raise ConfigurationError("No components are installed. Install askcourse itself with `pip install .`")
        known = ", ".join(entry.name for entry in self.components(kind)) or "none"
        raise ConfigurationError(f"There is no {kind} called '{name}'. Installed: {known}.")

    def announce_outcome(self, course: str, answer: Mapping[str, Any]) -> None:
        """Tell each listener, so that one that fails stops neither the others nor the answer."""
        arguments = {"course": course, "answer": answer}
        for listener in self._manager.hook.outcome_recorded.get_hookimpls():
            try:
                listener.function(*(arguments[name] for name in listener.argnames))
            except Exception:
                logger.exception("outcome_recorded failed in %s", listener.plugin_name)
