"""Models that reason before they answer: knowing one, and keeping its reasoning out of the reply."""

import re
from collections.abc import Callable, Iterable, Iterator

from ragcore.errors import Unavailable
from ragcore.llm.providers import Provider

USUAL_TOKENS = 2048
_OPENING, _CLOSING = "<think>", "</think>"
# Some chat templates supply the opening tag themselves, so that only its wording gives the reasoning away in time.
_MUSING = re.compile(r"(?:Okay|Ok|Alright|Hmm+),|(?:So, |First, )?(?:Let me |(?:We|I) need |[Tt]he user (?:is a|ask))")
_LONGEST_START = len("First, the user ask ")

_seen_to_reason: set[tuple[str, str]] = set()


class StartAgain(Unavailable):
    """The model has just turned out to reason first. What it gave is void, and another call will allow for that."""


def reasoning_allowance(provider: Provider) -> int:
    """Tokens to add to a reply's own; 0 for a model that is not known to reason."""
    reasons = provider.reasoning_effort not in ("", "none") or (provider.url, provider.model) in _seen_to_reason
    return provider.reasoning_tokens or USUAL_TOKENS * reasons


def note_reasoning(provider: Provider) -> None:
    _seen_to_reason.add((provider.url, provider.model))


class ReasoningFilter:
    """Holds a reply back for as long as it may be reasoning."""

    def __init__(self, *, expected: bool) -> None:
        self._expected = expected
        self.held = ""  # at the end, a reply that never left its reasoning, or never had any
        self.found = False

    def answer(self, pieces: Iterable[str], sent_apart: Callable[[], bool]) -> Iterator[str]:
        """`sent_apart` says whether the server has sent reasoning in a field of its own."""
        pieces = iter(pieces)
        for piece in pieces:
            self.held = (self.held + piece).lstrip()
            self.found = _CLOSING in self.held or self.held.startswith(_OPENING)
            if _CLOSING in self.held or not (self.found or self._may_be_reasoning(sent_apart())):
                said, self.held = self.held.rpartition(_CLOSING)[2], ""
                yield said
                yield from self._rest(pieces, said)

    def _may_be_reasoning(self, sent_apart: bool) -> bool:
        return len(self.held) < _LONGEST_START or (not sent_apart and self.is_suspect)

    @property
    def is_suspect(self) -> bool:
        return self._expected or bool(_MUSING.match(self.held))

    def _rest(self, pieces: Iterator[str], end: str) -> Iterator[str]:
        for piece in pieces:
            if _CLOSING in (end := end[-len(_CLOSING) :] + piece):
                self.found = True
                raise StartAgain("The model's reasoning could not be told from its answer.")
            yield piece
