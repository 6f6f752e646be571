"""A generator words the answer, and gives the quotations that support it."""

from pydantic import Field

from ragcore import GenerateRequest, Generation, Generator, Options, Quote


class StarterOptions(Options):
    excerpts: int = Field(2, ge=1, le=6, description="The most excerpts in an answer.")


class StarterGenerator(Generator):
    """Quotes the best excerpts whole."""

    name = "starter"
    Options = StarterOptions

    def generate(self, request: GenerateRequest) -> Generation:
        best = request.context[: self.options.excerpts]
        # An excerpt may skip sentences of its passage. Each of its runs is word for word, as a quotation must be.
        quotes = [Quote(excerpt, text, locator) for excerpt in best for text, locator in excerpt.runs]
        return Generation("\n\n".join(excerpt.text for excerpt in best), quotes)
