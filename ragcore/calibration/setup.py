"""Names the models, components and options that answer, so that a change in them can be noticed."""

import functools

from ragcore.component import Kind
from ragcore.components import Components
from ragcore.configuration import DEFAULT_COMPONENTS
from ragcore.sealed import digest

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
