from plugins.generators.extractive import ExtractiveGenerator
from plugins.generators.openai_compatible import OpenAICompatibleGenerator
from ragcore import Generator, hookimpl


@hookimpl
def register_generators() -> list[type[Generator]]:
    return [ExtractiveGenerator, OpenAICompatibleGenerator]
