"""Has the generator word the answer, and holds its quotations to the materials."""

from collections.abc import Iterator, Sequence
from typing import Any

from ragcore.config.configuration import DEFAULT_COMPONENTS
from ragcore.errors import PluginFault
from ragcore.extension.component import Kind
from ragcore.extension.contracts import GenerateRequest, Generation, Generator, Quote
from ragcore.llm.reasoning import StartAgain
from ragcore.run import Run
from ragcore.values.answer_stream import Stopped, Writing
from ragcore.values.candidates import Excerpt
from ragcore.values.documents import Locator
from ragcore.values.query import Query

STOPPED = "stopped"


def generate(run: Run, query: Query, context: Sequence[Excerpt]) -> Writing[Generation]:
    """If the course's generator fails, even part-way, or has nothing to say, the extractive one answers."""
    request = GenerateRequest(query, context, run.model("generation"))
    for name in dict.fromkeys([*run.components.names(Kind.GENERATOR), *DEFAULT_COMPONENTS[Kind.GENERATOR]]):
        with run.guarded("generate", Kind.GENERATOR, name) as details:
            generator = run.components.get(Kind.GENERATOR, name)
            if type(generator).stream is Generator.stream:
                return checked_generation(run, generator.generate(request), context)
            try:
                parts = yield from _streamed(run, generator.stream(request), context, details)
            except StartAgain:
                parts = yield from _streamed(run, generator.stream(request), context, details)
            if parts:
                return Generation.joined(parts)
    return Generation(context[0].text, [Quote(context[0], text, at) for text, at in context[0].runs])


def _streamed(
    run: Run, stream: Iterator[Generation], context: Sequence[Excerpt], details: dict[str, Any]
) -> Writing[list[Generation]]:
    parts = []
    try:
        for part in stream:
            parts.append(checked_generation(run, part, context))
            yield part.text
    except Stopped:
        run.trace.degrade(STOPPED)
    finally:
        details["sentences"] = len(parts)
        if close := getattr(stream, "close", None):
            close()
    return parts


def checked_generation(run: Run, generation: Generation, context: Sequence[Excerpt]) -> Generation:
    run.spend("generation", generation.usage)
    if not isinstance(generation.text, str) or not generation.text.strip() or not generation.quotes:
        raise PluginFault("it returned no text, or no quotation to support it")
    passages = [excerpt.candidate for excerpt in context]
    for quote in generation.quotes:
        cited = quote.excerpt.candidate
        if cited not in passages or not quote.text.strip() or quote.text not in cited.passage.text:
            raise PluginFault("it returned a quotation that is not word for word from the context")
        if not isinstance(quote.locator or quote.excerpt.locator, Locator):
            raise PluginFault("it returned a quotation whose locator is not a Locator")
    return generation
