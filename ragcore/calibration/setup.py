"""Names the models, components and options that answer, so that a change in them can be noticed."""

import functools

from ragcore.config.components import Components
from ragcore.config.configuration import DEFAULT_COMPONENTS
from ragcore.extension.component import Kind
from ragcore.index.atomic_folders import digest

# Calibration sets the first two, and the others only repeat answers.
_WITHOUT_EFFECT = ("verdict", "query", "cache", "matcher", "matching")


@functools.lru_cache(maxsize=64)
def setup_of(components: Components, language_model: str = "") -> str:
    """GENERATOR-WHOLE, then -MODEL if a language model writes the answers. Each part is a short digest."""
    described = components.identity["configuration"]
    kept = {group: options for group, options in described.items() if group not in _WITHOUT_EFFECT}
    kept["llm"] = {**kept["llm"], "monthly_usd": None}
    quotes_only = components.names(Kind.GENERATOR) == DEFAULT_COMPONENTS[Kind.GENERATOR]
    generator = [components.names(Kind.GENERATOR), "" if quotes_only else kept["llm"]["provider"]]
    whole = digest({**components.identity, "configuration": kept, "language_model": language_model})
    writer = [digest(language_model)[:8]] if language_model and not quotes_only else []
    return "-".join([digest(generator)[:8], whole[:15], *writer])


def same_generator(setup: str, other: str) -> bool:
    """Release 0.1.0 did not note the MODEL, and its labels still count."""
    return all(ours == theirs for ours, theirs in zip(setup.split("-")[::2], other.split("-")[::2], strict=False))
