"""A short explanation by the course's language model, each sentence checked before a student sees it."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from pydantic import Field

import ragcore
from plugins.generators.checking import Checker
from plugins.generators.prompting import DATA_ONLY, fitting, quoted, without_instructions
from plugins.generators.replies import Written, sentences
from plugins.inference import AUTOMATIC, LocalModel, Role, choose_model, load_entailer
from ragcore import (
    ConfigurationError,
    Excerpt,
    GenerateRequest,
    Generation,
    Generator,
    Prompt,
    Quote,
    Unavailable,
)

EXPLAIN = "Answer the student's question in one to four short, plain sentences, in the question's language."
HINT = (
    "Help the student with one to three short, plain sentences, in the question's language. If the question is an "
    "exercise, state the facts or the method that lead towards the solution, and never the solution itself."
)
RULES = (
    "Use only what the numbered passages say, and keep their numbers, dates and names. Name the subject in each "
    f"sentence, and end it with the number of its passage, like this [1]. {DATA_ONLY}"
)
DECLINED = "NO_ANSWER"
MAY_DECLINE = f"The passages may not answer the question. Unless they plainly do, reply with {DECLINED} alone."
_REFERS_BACK = re.compile(r"(?:It|Its|They|Their|He|She|This is|That is|These|Those)\b")
_CLOSING_MARK = re.compile(r"[.!。！।]?$")


class OpenAICompatibleGenerator(Generator):
    """Has the course's language model explain, and drops each sentence that the passages do not support."""

    name = "openai-compatible"

    class Options(ragcore.Options):
        tone: str = Field("", max_length=300, description="How answers should sound, such as 'warm and brief'.")
        hints: bool = Field(False, description="Ask for hints instead of solutions.")
        most_tokens: int = Field(200, ge=16, le=4000, description="The most tokens in an answer.")
        checker: str = Field(AUTOMATIC, description="The label of the entailment model; auto goes by language.")

    def warm_up(self) -> None:
        self._checker()

    def models_used(self) -> list[LocalModel]:
        return [self._entailment] if self._entailment else []

    def _checker(self) -> Checker:
        return Checker(self.setup.language, load_entailer(self._entailment) if self._entailment else None)

    @functools.cached_property
    def _entailment(self) -> LocalModel | None:
        setup, label = self.setup, self.options.checker
        if (
            label == AUTOMATIC
            and setup.language != "en"
            and "multilingual" not in setup.models.get(Role.ENTAILMENT, {})
        ):
            return None
        return choose_model(setup, Role.ENTAILMENT, label)

    def generate(self, request: GenerateRequest) -> Generation:
        if not (parts := list(self.stream(request))):
            raise Unavailable("The passages support nothing that the model wrote.")
        return Generation.joined(parts)

    def stream(self, request: GenerateRequest) -> Iterator[Generation]:
        if (model := request.model) is None:
            raise ConfigurationError("The course has no language model. Choose one with llm.provider=NAME.")
        question, checker = request.query.text, self._checker()
        if context := fitting(model, without_instructions(request.context), lambda some: self._prompt(question, some)):
            with closing(model.stream(self._prompt(question, context))) as pieces:
                written = sentences(pieces, " ".join(excerpt.text for excerpt in context), lambda: model.cut_short)
                yield from _numbered(_supported(written, context, checker))

    def answer_or_decline(self, request: GenerateRequest) -> Generation | None:
        """Every sentence has to pass, since the one that fails may be the one that says the answer is not there."""
        prompt = functools.partial(self._prompt, request.query.text, more=[MAY_DECLINE])
        if not (model := request.model) or not (
            context := fitting(model, without_instructions(request.context), prompt)
        ):
            return None
        if DECLINED in (reply := model.complete(prompt(context))):
            return None
        written = list(sentences([reply], " ".join(excerpt.text for excerpt in context), lambda: model.cut_short))
        parts = list(_numbered(_supported(written, context, self._checker())))
        return Generation.joined(parts) if parts and len(parts) == len(written) else None

    def _prompt(self, question: str, context: Sequence[Excerpt], more: Sequence[str] = ()) -> Prompt:
        tone = [f"Tone: {self.options.tone}"] if self.options.tone else []
        instructions = " ".join([HINT if self.options.hints else EXPLAIN, RULES, *more, *tone])
        return Prompt(instructions, quoted(question, context), self.options.most_tokens)


def _supported(
    written: Iterable[Written], context: Sequence[Excerpt], checker: Checker
) -> Iterator[tuple[str, list[Excerpt]]]:
    """A sentence that cites nothing is looked for in every passage."""
    said, previous = set[str](), ""
    for sentence in written:
        claim, support = sentence.text, []
        cited = [excerpt for number, excerpt in enumerate(context, 1) if number in sentence.cites or not sentence.cites]
        if _REFERS_BACK.match(claim):  # it is true only of what the sentence before it named
            claim = f"{previous} {claim}" if previous else ""
        if claim and cited and sentence.text not in said and not claim.endswith(("?", "？", ":")):
            support = checker.support(claim, cited)
        previous = claim if support else ""
        if support:
            said.add(sentence.text)
            yield sentence.text, support


def _numbered(supported: Iterable[tuple[str, list[Excerpt]]]) -> Iterator[Generation]:
    """Each number is a place in the answer's citations, whatever number the model wrote."""
    cited: list[Quote] = []
    for text, support in supported:
        quotes = [Quote(_whole(part), run, locator) for part in support for run, locator in part.runs]
        cited += [quote for quote in quotes if quote not in cited]
        numbers = "".join(f"[{number}]" for number in sorted(cited.index(quote) + 1 for quote in quotes))
        yield Generation(_CLOSING_MARK.sub(rf" {numbers}\g<0>", text, count=1), quotes)


def _whole(part: Excerpt) -> Excerpt:
    """The same for any part of one passage, so that a quotation used twice is one citation."""
    return Excerpt(part.candidate, dict.fromkeys(range(len(part.candidate.passage.sentences)), 0.0))
