"""The language model as components get it: every call is held to the limits, and counted however it ends."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from ragcore.errors import LimitReached, Unavailable
from ragcore.extension.contracts import Prompt, Usage
from ragcore.llm.chat import Call
from ragcore.llm.providers import Provider
from ragcore.text.tokenizer import estimate_tokens

if TYPE_CHECKING:
    from ragcore.run import Run

TOKEN_LIMIT, SPENDING_LIMIT, WAITING_LIMIT = "token-limit", "spending-limit", "waiting-limit"
TEMPLATE_TOKENS = 30  # what a chat template adds around two messages
BYTES_A_TOKEN = 3  # on the safe side, since some servers cut an overlong prompt and say nothing
_THINKING, _THOUGHT = "<think>", "</think>"


class MeteredModel:
    def __init__(self, run: "Run", operation: str) -> None:
        self._run, self._operation, self._options = run, operation, run.options.llm
        self.cut_short = False

    @property
    def _provider(self) -> Provider:
        return self._run.providers.get(self._options.provider)

    def fits(self, prompt: Prompt) -> bool:
        spent = sum(usage.input_tokens + usage.output_tokens for usage in self._run.usage.values())
        needed = math.ceil(_size(prompt) / BYTES_A_TOKEN) + TEMPLATE_TOKENS + self._most_output(prompt)
        return needed <= min(self._provider.context, self._options.question_tokens - spent)

    def complete(self, prompt: Prompt) -> str:
        return "".join(self._call(prompt, stream=False)).strip()

    def stream(self, prompt: Prompt) -> Generator[str, None, None]:
        return self._call(prompt, stream=True)

    def _call(self, prompt: Prompt, *, stream: bool) -> Generator[str, None, None]:
        with self._run.providers.place_to_wait(self._options.provider) as has_place:
            if not has_place:
                self._run.trace.degrade(WAITING_LIMIT)
                raise LimitReached("Too many questions are waiting for the language model.")
            yield from self._metered_call(prompt, stream=stream)

    def _metered_call(self, prompt: Prompt, *, stream: bool) -> Generator[str, None, None]:
        call, said = Call(self._provider, prompt, stream=stream), False
        reserved = self._reserve(prompt)
        try:
            with closing(call.pieces()) as pieces:
                for piece in _without_thinking(pieces):
                    said = said or bool(piece.strip())
                    yield piece
        finally:
            tokens = self._tokens(call, prompt, stream)
            self._run.spend(self._operation, Usage(*tokens, self._price(*tokens)), reserved)
        self.cut_short = call.finish_reason == "length"
        if not said:
            raise Unavailable("The provider's reply was empty.")

    def _reserve(self, prompt: Prompt) -> float:
        if not self.fits(prompt):
            self._run.trace.degrade(TOKEN_LIMIT)
            raise LimitReached("The prompt does not fit llm.question_tokens, or the provider's context.")
        # No tokenizer makes more tokens than bytes, so the call cannot cost more than this.
        most = self._price(_size(prompt) + TEMPLATE_TOKENS, self._most_output(prompt))
        if most and not self._run.wallet.reserve(most, self._options.monthly_usd):
            self._run.trace.degrade(SPENDING_LIMIT)
            raise LimitReached(f"The course has reached its limit of ${self._options.monthly_usd:g} for this month.")
        return most

    def _most_output(self, prompt: Prompt) -> int:
        return prompt.most_tokens + self._provider.reasoning_tokens

    def _tokens(self, call: Call, prompt: Prompt, streamed: bool) -> tuple[int, int]:
        if call.counted or not call.billable:
            return call.counted or (0, 0)
        unseen = not streamed and not call.written  # the server may well have written all that it was allowed
        written = self._most_output(prompt) if unseen else estimate_tokens("".join(call.written))
        read = estimate_tokens(prompt.instructions + prompt.text) + TEMPLATE_TOKENS
        return read, min(written, self._most_output(prompt))

    def _price(self, input_tokens: int, output_tokens: int) -> float:
        return self._run.prices.of(self._provider).usd(input_tokens, output_tokens)


def _size(prompt: Prompt) -> int:
    return len((prompt.instructions + prompt.text).encode(errors="replace"))


def _without_thinking(pieces: Iterable[str]) -> Iterator[str]:
    """Some servers leave a model's reasoning at the start of its reply."""
    held, pieces = "", iter(pieces)
    for piece in pieces:
        held = (held + piece).lstrip()
        if _THOUGHT in held or not _THINKING.startswith(held[: len(_THINKING)]):
            yield held.rpartition(_THOUGHT)[2]
            yield from pieces
