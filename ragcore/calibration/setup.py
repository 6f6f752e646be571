"""Names the models, components and options that answer, so that a change in them can be noticed."""

import functools

from ragcore.config.components import Components
from ragcore.config.configuration import DEFAULT_COMPONENTS
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest

_WITHOUT_EFFECT = ("verdict", "query", "cache")  # calibration sets the first two, and the cache only repeats


@functools.lru_cache(maxsize=64)
def setup_of(components: Components) -> str:
    """GENERATOR-WHOLE, each part a short digest."""
    described = components.identity["configuration"]
    kept = {group: options for group, options in described.items() if group not in _WITHOUT_EFFECT}
    kept["llm"] = {**kept["llm"], "monthly_usd": None}
    quotes_only = components.names(Kind.GENERATOR) == DEFAULT_COMPONENTS[Kind.GENERATOR]
    generator = [components.names(Kind.GENERATOR), "" if quotes_only else kept["llm"]["provider"]]
    return f"{digest(generator)[:8]}-{digest({**components.identity, 'configuration': kept})[:15]}"


def same_generator(setup: str, other: str) -> bool:
    return setup.partition("-")[0] == other.partition("-")[0]
