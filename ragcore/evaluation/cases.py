"""A question with what is known of its answer, and the judging of a reply against that."""

import functools
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import regex

from ragcore.index.atomic_folders import digest
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Reference, Reply, Status

RUN = 60  # letters and digits of long evidence that have to appear in one piece
SHORT = 12  # shorter evidence has to appear as whole words, with its signs: 14 is not in 2014, nor C++ in C#
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}\p{M}]")


@dataclass(frozen=True)
class JudgedAnswer:
    """An earlier answer that staff called right or wrong."""

    text: str
    quotes: tuple[str, ...]
    right: bool

    def verdict_on(self, reply: Reply) -> bool | None:
        """A language model words an answer anew each time, so one that rests on the same quotations is the same."""
        same_quotes = self.quotes and {_letters(c.text) for c in reply.citations} == set(map(_letters, self.quotes))
        if same_quotes or _folded(reply.text) == _folded(self.text):
            return self.right
        return True if self.right and self.text.strip() and _folded(self.text) in _folded(reply.text) else None


@dataclass(frozen=True)
class Case:
    question: str
    answerable: bool | None = None  # None if nobody has said
    material: str = ""
    evidence: tuple[str, ...] = ()  # any one is enough
    judged: JudgedAnswer | None = None
    at: datetime | None = None  # when to ask it, if not now
    outcome: int | None = None  # where a student's question is recorded

    @functools.cached_property
    def key(self) -> str:
        return question_key(self.question)

    @property
    def has_evidence(self) -> bool:
        return bool(self.material or self.evidence)

    def is_right(self, reply: Reply) -> bool | None:
        """Whether the reply is a right answer, which a refusal never is. None if the label cannot tell."""
        if reply.status is Status.REFUSED or self.answerable is False:
            return False
        if self.judged:
            return self.judged.verdict_on(reply)
        if self.evidence:
            return any(self._is_in(text) for text in [reply.text, *(quote.text for quote in reply.citations)])
        return reply.citations[0].material == self.material if self.material else None

    def is_evidence(self, passage: Reference) -> bool:
        return self._is_in(passage.text) if self.evidence else passage.material == self.material

    def _is_in(self, text: str) -> bool:
        return any(holds(text, span) for span in self.evidence)


def question_key(question: str) -> str:
    """The same for two questions that the cache takes for one."""
    return digest(normalised(question))


def holds(text: str, evidence: str) -> bool:
    return _holds(_folded(text), _letters(text), evidence)


def held_spans(text: str, spans: Iterable[str]) -> set[str]:
    """Those that a text holds. It may be a whole book, so it is folded once and not remembered."""
    folded = _fold(text)
    letters = _NOT_A_LETTER.sub("", folded)
    return {span for span in spans if _holds(folded, letters, span)}


def _holds(folded: str, letters: str, evidence: str) -> bool:
    wanted = _letters(evidence)
    if len(wanted) < SHORT:
        edge = r"[\p{Latin}\p{Cyrillic}\p{Greek}\d]"
        return bool(regex.search(rf"(?<!{edge}){regex.escape(_folded(evidence))}(?!{edge})", folded))
    return any(wanted[start : start + RUN] in letters for start in range(max(1, len(wanted) - RUN + 1)))


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())


_folded = functools.lru_cache(maxsize=4096)(_fold)


@functools.lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", _folded(text))
