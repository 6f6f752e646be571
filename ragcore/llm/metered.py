"""The language model as components get it: every call is held to the limits, and counted however it ends."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import Any, Protocol

from ragcore.config.stage_options import StageOptions
from ragcore.errors import LimitReached, Unavailable
from ragcore.extension.contracts import Prompt, Usage
from ragcore.llm.chat import Call
from ragcore.llm.providers import Provider, Providers
from ragcore.llm.reasoning import ReasoningFilter, StartAgain, note_reasoning, reasoning_allowance
from ragcore.llm.wallet import Wallet
from ragcore.text.tokenizer import estimate_tokens
from ragcore.values.trace import Trace

TOKEN_LIMIT, SPENDING_LIMIT, WAITING_LIMIT = "token-limit", "spending-limit", "waiting-limit"
TEMPLATE_TOKENS = 30  # what a chat template adds around two messages
BYTES_A_TOKEN = 3  # on the safe side, since some servers cut an overlong prompt and say nothing
LEAST_REASONING_TOKENS = 512  # the rest of an allowance gives way to the limits


class Account(Protocol):
    """The part of a question's run to which calls are booked."""

    prices: Any
    providers: Providers
    trace: Trace
    usage: dict[str, Usage]
    wallet: Wallet

    @property
    def options(self) -> StageOptions: ...

    def spend(self, operation: str, usage: Usage, reserved: float = 0.0) -> None: ...


class MeteredModel:
    def __init__(self, run: Account, operation: str) -> None:
        self._run, self._operation, self._options = run, operation, run.options.llm
        self.cut_short = False

    @property
    def _provider(self) -> Provider:
        return self._run.providers.get(self._options.provider)

    def fits(self, prompt: Prompt) -> bool:
        return self._spare_tokens(prompt) >= min(reasoning_allowance(self._provider), LEAST_REASONING_TOKENS)

    def _spare_tokens(self, prompt: Prompt) -> int:
        spent = sum(usage.input_tokens + usage.output_tokens for usage in self._run.usage.values())
        needed = math.ceil(_size(prompt) / BYTES_A_TOKEN) + TEMPLATE_TOKENS + prompt.most_tokens
        return min(self._provider.context, self._options.question_tokens - spent) - needed

    def complete(self, prompt: Prompt) -> str:
        try:
            return "".join(self._call(prompt, stream=False)).strip()
        except StartAgain:
            return "".join(self._call(prompt, stream=False)).strip()

    def stream(self, prompt: Prompt) -> Generator[str, None, None]:
        """It is the generate stage that starts again, since sentences may have gone out."""
        return self._call(prompt, stream=True)

    def _call(self, prompt: Prompt, *, stream: bool) -> Generator[str, None, None]:
        with self._run.providers.place_to_wait(self._options.provider) as has_place:
            if not has_place:
                self._run.trace.degrade(WAITING_LIMIT)
                raise LimitReached("Too many questions are waiting for the language model.")
            yield from self._metered_call(prompt, stream=stream)

    def _metered_call(self, prompt: Prompt, *, stream: bool) -> Generator[str, None, None]:
        allowance = min(reasoning_allowance(self._provider), self._spare_tokens(prompt))
        call, said = Call(self._provider, prompt, allowance, stream=stream), False
        reasoning, reserved = ReasoningFilter(expected=allowance > 0), self._reserve(prompt, call)
        try:
            with closing(call.pieces()) as pieces:
                for piece in reasoning.answer(pieces, lambda: call.reasoned):
                    said = said or bool(piece.strip())
                    yield piece
        finally:
            tokens = _tokens(call, prompt, stream)
            self._run.spend(self._operation, Usage(*tokens, self._price(*tokens)), reserved)
            if reasons := reasoning.found or call.reasoned:
                note_reasoning(self._provider)
        self.cut_short = call.finish_reason == "length"
        if self.cut_short and not said and (reasons or reasoning.is_suspect):
            note_reasoning(self._provider)
            raise (Unavailable if allowance else StartAgain)(
                "The model used up its tokens on reasoning. Lower the provider's reasoning_effort, or raise its "
                "reasoning_tokens and context, and llm.question_tokens."
            )
        if reasoning.held and not reasoning.found:
            yield reasoning.held
        elif not said:
            raise Unavailable("The provider's reply was empty.")

    def _reserve(self, prompt: Prompt, call: Call) -> float:
        if not self.fits(prompt):
            self._run.trace.degrade(TOKEN_LIMIT)
            raise LimitReached("The prompt does not fit llm.question_tokens, or the provider's context.")
        # No tokenizer makes more tokens than bytes, so the call cannot cost more than this.
        most = self._price(_size(prompt) + TEMPLATE_TOKENS, call.most_output)
        if most and not self._run.wallet.reserve(most, self._options.monthly_usd):
            self._run.trace.degrade(SPENDING_LIMIT)
            raise LimitReached(f"The course has reached its limit of ${self._options.monthly_usd:g} for this month.")
        return most

    def _price(self, input_tokens: int, output_tokens: int) -> float:
        return self._run.prices.of(self._provider).usd(input_tokens, output_tokens)


def _size(prompt: Prompt) -> int:
    return len((prompt.instructions + prompt.text).encode(errors="replace"))


def _tokens(call: Call, prompt: Prompt, streamed: bool) -> tuple[int, int]:
    if call.counted or not call.billable:
        return call.counted or (0, 0)
    unseen = not streamed and not call.written  # the server may well have written all that it was allowed
    written = call.most_output if unseen else estimate_tokens("".join(call.written))
    read = estimate_tokens(prompt.instructions + prompt.text) + TEMPLATE_TOKENS
    return read, written if call.reasoned else min(written, call.most_output)  # not every server caps reasoning
