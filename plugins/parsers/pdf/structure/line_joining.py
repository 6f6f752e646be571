"""Joins wrapped lines, and mends the words and addresses that a line end broke."""

import re
from collections.abc import Iterable
from itertools import pairwise

from plugins.parsers.pdf.characters import CROSSED_OUT, SOFT_HYPHEN

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+)[-‐]$")
_ADDRESS = re.compile(r"https?://|www\.")
_REST_OF_ADDRESS = re.compile(r"(?!https?:|www\.)[^\s(]*(?:[/=_%&#?]|\w\.\w|\w-\w+-|[a-z]\d|\d[a-zA-Z])")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_CROSSINGS = re.compile(rf"{re.escape(CROSSED_OUT)}(?: ?{re.escape(CROSSED_OUT)})+")
_CONJUNCTIONS = frozenset(("and", "or", "und", "oder"))
# Halves that show an English compound even where the document has no second example of it.
_FIRST_HALVES = re.compile("self|well|non|half|cross|ill|full|part|long|short|high|low|open|two|three|four|five|e|x")
_SECOND_HALVES = re.compile("based|related|specific|oriented|known|class|person|term|level|year|page|minute|up|on|to")


class Joiner:
    """Decides about a hyphen by how the rest of the document spells the word."""

    def __init__(self, lines: list[str]) -> None:
        ends = [(_BROKEN.search(line[-40:]), _WORD.match(rest)) for line, rest in pairwise(lines) if line.endswith("-")]
        breaks = [(found[1].lower(), rest[0].lower()) for found, rest in ends if found and rest]
        whole = re.sub(r"-\n[^\W\d_]+", "\0", "\n".join(lines).lower()) if breaks else ""
        self._words = {word for token in set(whole.split()) if "\0" not in token for word in _WORD.findall(token)}
        # Most word processors break lines only at hyphens that were typed.
        self._hyphenates = len(breaks) > len(lines) / 60 or any(a + b in self._words for a, b in breaks)

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        token = ""  # the last word so far, which may have run over several lines
        for line in lines:
            separator = ""
            if parts:
                parts[-1], separator = self._seam(parts[-1], token, line)
                parts.append(separator)
            parts.append(line)
            token = line.rpartition(" ")[2] if separator or " " in line else token[:200] + line
        return _CROSSINGS.sub(CROSSED_OUT, "".join(parts).replace(SOFT_HYPHEN, ""))

    def _seam(self, before: str, token: str, after: str) -> tuple[str, str]:
        last = before[-1:]
        if _ADDRESS.search(token):
            if _ADDRESS.match(after) and not token.endswith(("//", "=")):
                return before, " "
            goes_on = last in "-_=%&?" or _REST_OF_ADDRESS.match(after) or (" " not in after and after.islower())
            return before, "" if goes_on and last not in ",;)" else " "
        if last in "-‐" and len(token) > 1:
            if after.partition(" ")[0] in _CONJUNCTIONS:
                return before, " "
            return before[:-1] if self._breaks_a_word(token, after) else before, ""
        if last == SOFT_HYPHEN or (last in "—–/" and len(token) > 1):
            return before, ""
        return before, "" if _UNSPACED_SCRIPT.match(last) and _UNSPACED_SCRIPT.match(after) else " "

    def _breaks_a_word(self, token: str, after: str) -> bool:
        found, rest = _BROKEN.search(token), _WORD.match(after)
        if not found or not rest:
            return False
        first, second = found[1].lower(), rest[0].lower()
        if f"{first}-{second}" in self._words:
            return False
        if first + second in self._words:
            return True
        if rest[0][0].isupper() != found[1].isupper() or "-" in token[:-1] or "@" in token:
            return False
        if _FIRST_HALVES.fullmatch(first) or _SECOND_HALVES.fullmatch(second.partition("-")[0]):
            return False
        both_are_words = all(len(half) > 2 and half in self._words for half in (first, second))
        return self._hyphenates and not both_are_words
