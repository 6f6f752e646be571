"""An answer that the course's staff wrote or confirmed."""

from collections.abc import Sequence
from dataclasses import dataclass

from ragcore.values.answer import Reference


@dataclass(frozen=True)
class Approved:
    id: int
    questions: Sequence[str]  # the wordings that it answers
    text: str
    citations: Sequence[Reference] = ()
