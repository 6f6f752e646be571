"""Tells an English follow-up that names no subject, and only asks for more on the last one."""

import re
from enum import StrEnum

from ragcore.text.tokenizer import words


class Wish(StrEnum):
    CODE = "code"
    EXAMPLE = "example"
    MORE = "more"


_CUES = {
    Wish.CODE: re.compile(r"\b(?:code|implementation|snippet|syntax)\b"),
    Wish.EXAMPLE: re.compile(r"\b(?:examples?|eg|e g|instance|illustrate)\b"),
    Wish.MORE: re.compile(
        r"\b(?:more|else|elaborate|expand|further|go on|keep going|continue|explain|simpl\w+|differently|another way|"
        r"rephrase|clarify|confus\w+|lost|huh|unclear|(?:not|dont|doesnt|didnt|no) (?:\w+ )?(?:get|understand|follow|"
        r"sense|help)|(?:what do (?:you|u)|what does (?:that|this|it)) mean)\b"
    ),
}
# Any other word names a subject, which makes the message a question of its own.
_EMPTY_WORDS = """
a about actually again all am an and another any anything at be bit but can concrete could detail details did do does
for get give go got have hmm how i im in is it just like little look looks make makes maybe me more need no now of oh
ok okay on one other please pls plz put quite really sample say see show simple so some sorry still tell terms that
the there this to totally u um very wait want way what whats with words would write you
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_EXAMPLE = re.compile(r"\b(?:examples?|for instance|e\.g\.|suppose|imagine|consider)(?!\w)", re.I)


def wish_of(message: str) -> Wish | None:
    said = rest = " ".join(words(message))
    for cue in _CUES.values():
        rest = cue.sub("", rest)
    if not _EMPTY.issuperset(rest.split()):
        return None
    return next((wish for wish, cue in _CUES.items() if cue.search(said)), None)


def gives_example(sentence: str) -> bool:
    return _EXAMPLE.search(sentence) is not None
