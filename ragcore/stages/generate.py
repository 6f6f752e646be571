"""Has the generator word the answer, and holds its quotations to the materials."""

from collections.abc import Sequence

from ragcore.candidates import Excerpt
from ragcore.component import Kind
from ragcore.configuration import DEFAULT_COMPONENTS
from ragcore.contracts import GenerateRequest, Generation, Quote
from ragcore.errors import PluginFault
from ragcore.query import Query
from ragcore.stages.run import Run


def generate(run: Run, query: Query, context: Sequence[Excerpt]) -> Generation:
    request = GenerateRequest(query, context)
    for name in dict.fromkeys([*run.components.names(Kind.GENERATOR), *DEFAULT_COMPONENTS[Kind.GENERATOR]]):
        with run.guarded("generate", Kind.GENERATOR, name):
            generation = run.components.get(Kind.GENERATOR, name).generate(request)
            run.spend("generation", generation.usage)
            _check(generation, context)
            return generation
    return Generation(context[0].text, [Quote(context[0], text, at) for text, at in context[0].runs])


def _check(generation: Generation, context: Sequence[Excerpt]) -> None:
    if not isinstance(generation.text, str) or not generation.text.strip() or not generation.quotes:
        raise PluginFault("it returned no text, or no quotation to support it")
    passages = [excerpt.candidate for excerpt in context]
    for quote in generation.quotes:
        cited = quote.excerpt.candidate
        if cited not in passages or not quote.text.strip() or quote.text not in cited.passage.text:
            raise PluginFault("it returned a quotation that is not word for word from the context")
