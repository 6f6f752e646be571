"""Finds installed plugins and holds their components by kind and name."""

import inspect
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy
from pydantic import ValidationError

from ragcore.errors import ConfigurationError
from ragcore.extension import hookspecs
from ragcore.extension.component import Component, Kind, Options
from ragcore.extension.contracts import Embedder, EvidenceScorer, Generator, QueryScorer, Reranker, Retriever, Router
from ragcore.extension.hookspecs import API_VERSION, PROJECT
from ragcore.extension.matcher_contract import Matcher
from ragcore.extension.parser_contract import Parser
from ragcore.extension.ranker_contract import Ranker
from ragcore.extension.source_contract import Source

logger = logging.getLogger(__name__)

# Settings are written KIND=NAME,NAME and KIND.NAME.OPTION=VALUE, so a name holds no punctuation of theirs.
NAME = re.compile(r"[A-Za-z](?:[A-Za-z0-9_-]{0,58}[A-Za-z0-9])?")
NAME_RULE = "up to 60 letters (a to z), digits, - and _, starting with a letter and ending with a letter or digit"
OWN_PACKAGES = ("api", "courses", "plugins", "ragcore", "templates")

BASES: dict[Kind, type[Component]] = {
    Kind.MATCHER: Matcher,
    Kind.QUERY_SCORER: QueryScorer,
    Kind.ROUTER: Router,
    Kind.EMBEDDER: Embedder,
    Kind.RETRIEVER: Retriever,
    Kind.RANKER: Ranker,
    Kind.RERANKER: Reranker,
    Kind.EVIDENCE_SCORER: EvidenceScorer,
    Kind.GENERATOR: Generator,
    Kind.PARSER: Parser,
    Kind.SOURCE: Source,
}


@dataclass(frozen=True)
class Registered:
    kind: Kind
    name: str
    component: type[Component]
    package: str
    version: str

    @property
    def summary(self) -> str:
        """The first line of the class's own docstring."""
        return (self.component.__doc__ or "").strip().partition("\n")[0]


@dataclass(frozen=True)
class LoadFailure:
    package: str
    version: str
    error: str


def hook_name(kind: Kind) -> str:
    return f"register_{kind}s"


def flaw_of(kind: Kind, component: Any) -> str:
    """Why this cannot be registered as a component of the kind; empty if it can."""
    base, name = BASES[kind], getattr(component, "name", None)
    if not (inspect.isclass(component) and issubclass(component, base)):
        return f"{component!r:.100} is not a subclass of {base.__name__}: a hook returns classes, not instances"
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        return f"{component.__name__} needs a `name` of {NAME_RULE}"
    if inspect.isabstract(component):
        return f"the {kind} '{name}' lacks {', '.join(sorted(getattr(component, '__abstractmethods__', ())))}"
    if not (inspect.isclass(component.Options) and issubclass(component.Options, Options)):
        return f"the Options of the {kind} '{name}' are not a subclass of ragcore.Options"
    try:
        component.Options()
    except ValidationError as error:
        lacking = ", ".join(str(part) for problem in error.errors() for part in problem["loc"])
        return f"the {kind} '{name}' needs a valid default for {lacking or 'each option'}"
    return ""


class Registry:
    def __init__(self) -> None:
        self._manager = pluggy.PluginManager(PROJECT)
        self._manager.add_hookspecs(hookspecs)
        self._components: dict[tuple[Kind, str], Registered] = {}
        self.failures: list[LoadFailure] = []

    @classmethod
    def discover(cls, only_built_in: str = "") -> "Registry":
        """Load each entry point on its own, ours first so that no outside name displaces a built-in one.

        `only_built_in` names the one entry point of ours to load, for a process that needs no other.
        """
        registry = cls()
        points = [(p.dist.name if p.dist else p.module, p) for p in entry_points(group=PROJECT)]
        for package, point in sorted(points, key=lambda pair: (pair[0] != PROJECT, pair[0], pair[1].name)):
            if package != PROJECT or only_built_in in ("", point.name):
                registry._load(point, package, point.dist.version if point.dist else "")
        return registry

    def _load(self, point: EntryPoint, package: str, version: str) -> None:
        try:
            top = point.module.partition(".")[0]
            if package != PROJECT and top in OWN_PACKAGES:
                self._report(package, version, f"its code is in '{top}', a package of askcourse's own: rename it")
            else:
                self.add(point.load(), package, version)
        except (Exception, SystemExit) as error:
            self._report(package, version, f"{point.value} did not load: {type(error).__name__}: {error}")

    def add(self, plugin: object, package: str, version: str = "") -> None:
        """Register a module or object that implements hooks."""
        wanted = getattr(plugin, "API_VERSION", API_VERSION)
        if wanted != API_VERSION:
            self._report(package, version, f"it needs plugin API {wanted!r}, and this askcourse has {API_VERSION}")
            return
        try:
            self._manager.register(plugin, name=f"{package}:{id(plugin)}")
        except pluggy.PluginValidationError as error:
            self._report(package, version, str(error))
            return
        callers = self._manager.get_hookcallers(plugin) or ()
        if not callers:
            self._report(package, version, "it implements no hook: mark each hook with @hookimpl")
        for caller in callers:
            if not caller.has_spec():
                self._report(package, version, f"there is no hook called {caller.name}")
        for kind in Kind:
            for implementation in getattr(self._manager.hook, hook_name(kind)).get_hookimpls():
                if implementation.plugin is plugin:
                    self._add_components(kind, implementation.function, package, version)

    def _add_components(self, kind: Kind, hook: Callable[[], Any], package: str, version: str) -> None:
        try:
            components = list(hook() or ())
        except (Exception, SystemExit) as error:
            self._report(package, version, f"{hook_name(kind)} gave no list: {type(error).__name__}: {error}")
            return
        for component in components:
            if flaw := flaw_of(kind, component):
                self._report(package, version, flaw)
            elif taken := self._components.get((kind, component.name)):
                self._report(package, version, f"the {kind} name '{taken.name}' is already taken by {taken.package}")
            else:
                self._components[kind, component.name] = Registered(kind, component.name, component, package, version)

    def _report(self, package: str, version: str, error: str) -> None:
        error = " ".join(error.split())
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
        failed = ", ".join(dict.fromkeys(failure.package for failure in self.failures))
        hint = f" Not fully loaded: {failed}; `askcourse plugins` says why." if failed else ""
        raise ConfigurationError(f"There is no {kind} called '{name}'. Installed: {known}.{hint}")

    @property
    def has_listeners(self) -> bool:
        return bool(self._manager.hook.outcome_recorded.get_hookimpls())

    def announce_outcome(self, course: str, answer: Mapping[str, Any]) -> None:
        """Tell each listener, so that one that fails stops neither the others nor the answer."""
        arguments = {"course": course, "answer": answer}
        for listener in self._manager.hook.outcome_recorded.get_hookimpls():
            try:
                listener.function(*(arguments[name] for name in listener.argnames))
            except (Exception, SystemExit):
                logger.exception("outcome_recorded failed in %s", listener.plugin_name)
