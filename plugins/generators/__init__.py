from plugins.generators.extractive import ExtractiveGenerator
from ragcore import Generator, hookimpl


@hookimpl
def register_generators() -> list[type[Generator]]:
    return [ExtractiveGenerator]
