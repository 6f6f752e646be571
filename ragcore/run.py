"""What the stages share while they work on one question."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ragcore.config.components import Components
from ragcore.config.stage_options import StageOptions
from ragcore.errors import AskcourseError, LimitReached
from ragcore.extension.checks import checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import LanguageModel, Usage
from ragcore.llm.providers import Provider, Providers
from ragcore.llm.wallet import MemoryWallet, Wallet
from ragcore.values.trace import Trace

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prices:
    """US dollars for 1,000 tokens of a paid model."""

    input: float = 0.01
    output: float = 0.03

    def of(self, provider: Provider) -> "Prices":
        """A provider that names no price is free if it is local, and else has the site's."""
        usual = Prices(0.0, 0.0) if provider.local else self
        return Prices(
            usual.input if provider.price_input is None else provider.price_input,
            usual.output if provider.price_output is None else provider.price_output,
        )

    def usd(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1000


@dataclass
class Run:
    components: Components
    prices: Prices
    trace: Trace
    usage: dict[str, Usage] = field(default_factory=dict)
    providers: Providers = field(default_factory=Providers)
    wallet: Wallet = field(default_factory=MemoryWallet)
    model_wording: str | None = None  # what the language model made of the question, once it has been asked

    @property
    def options(self) -> StageOptions:
        return self.components.configuration.stages

    @property
    def provider(self) -> Provider | None:
        return self.providers.offered.get(self.options.llm.provider)

    def model(self, operation: str) -> LanguageModel | None:
        """The course's language model, which books what it spends to this operation."""
        if not self.options.llm.provider:
            return None
        from ragcore.llm.metered import MeteredModel  # only now is the HTTP client imported

        return MeteredModel(self, operation)

    @contextmanager
    def guarded(self, stage: str, part: str, name: str = "") -> Iterator[dict[str, Any]]:
        """A traced step whose failure is noted and swallowed, so that the code after it can fall back."""
        name = name or self.components.names(Kind(part))[0]
        with self.trace.step(stage, name) as details:
            try:
                yield details
            except LimitReached as error:  # no fault of this part, and `degraded` names the limit already
                details["error"] = str(error)
            except Exception as error:
                expected = isinstance(error, AskcourseError)
                details["error"] = str(error) if expected else f"{type(error).__name__}: {error}"
                logger.warning("The %s '%s' failed: %s", part, name, details["error"], exc_info=not expected)
                self.trace.degrade(part if name == "core" else f"{part}:{name}", details["error"])

    def failed(self, kind: Kind) -> bool:
        return any(part.startswith(f"{kind}:") for part in self.trace.degraded)

    def spend(self, operation: str, usage: Usage, reserved: float = 0.0) -> None:
        if usage == Usage():
            return
        tokens = [int(checked_number(n, "a token count", 0)) for n in (usage.input_tokens, usage.output_tokens)]
        usd = self.prices.usd(*tokens) if usage.usd is None else checked_number(usage.usd, "a cost", 0)
        if usd != reserved:
            self.wallet.add(usd - reserved)
        before = self.usage.get(operation, Usage())
        totals = (before.input_tokens + tokens[0], before.output_tokens + tokens[1], (before.usd or 0.0) + usd)
        self.usage[operation] = Usage(*totals)
