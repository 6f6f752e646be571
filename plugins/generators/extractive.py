"""Answers with the material's own sentences."""

from ragcore import GenerateRequest, Generation, Generator, Quote


class ExtractiveGenerator(Generator):
    name = "extractive"

    def generate(self, request: GenerateRequest) -> Generation:
        best = request.context[0]
        return Generation(best.text, [Quote(best, text, locator) for text, locator in best.runs])
