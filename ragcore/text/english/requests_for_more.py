"""Tells an English follow-up that names no subject, and only asks for more on the last one."""

import re
from enum import StrEnum

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ragcore.text.tokenizer import words


class Wish(StrEnum):
    CODE = "code"
    EXAMPLE = "example"
    MORE = "more"


_CUES = {
    Wish.CODE: re.compile(r"\b(?:code|commands?|cmd|implementation|snippet|syntax|(?:i|to) (?:type|run))\b"),
    Wish.EXAMPLE: re.compile(r"\b(?:examples?|eg|e g|ex|instance|illustrate|demo)\b"),
    Wish.MORE: re.compile(
        r"\b(?:more|else|elaborate|expand|further|go on|keep going|continue|explain|simpl\w+|differently|another way|"
        r"rephrase|clarify|confus\w+|lost|huh|unclear|wdym|idgi|eli5|easier|deeper|step by step|"
        r"(?:dumb|break) \w+ down|"
        r"(?:not|dont|doesnt|didnt|cant|isnt|no) (?:\w+ ){0,2}?(?:get(?:ting)?|understand(?:ing)?|follow(?:ing)?|sense|"
        r"clear|click(?:ing)?|help(?:ful)?)|(?:what do (?:you|u)|what does (?:that|this|it)) mean)\b"
    ),
}
# Any other word names a subject, which makes the message a question of its own.
_EMPTY_WORDS = """
a about actually again all am an and another any anything at be bit but can concrete could detail details did do does
for get give go got have hmm how i im in is it just like little look looks make makes maybe me more need no now of oh
ok okay on one other please pls plz put quite really sample say see show simple so some sorry still tell terms that
the there this to totally u um very wait want way what whats with words would write you
abit actual ah alright also bro by cool dude english exact exactly full gimme honestly idk k kinda lil lol mate
nah nope part plain plss practice quick real realy rlly rly should smth something sry tbh tho though thanks thx ugh uh
umm use wat wht wut ya yea yeah yes
"""
_EMPTY = frozenset(_EMPTY_WORDS.split())
_OFTEN_MISTYPED = ("example", "examples", "explain", "elaborate", "understand", "confused")
# These are made of the same small words, and may be despair.
_GIVING_UP = re.compile(
    r"\bi\b.*\b(?:go on|keep going|continue)\b|\bno (?:more|way)\b|\b(?:no|not|cant|dont) get\w* help"
)
_SOMETHING_NEW = re.compile(r"\b(?:more|another|other|else|further)\b", re.I)
_EXAMPLE = re.compile(r"\b(?:examples?|for instance|e\.g\.|suppose|imagine|consider)(?!\w)", re.I)


def wish_of(message: str) -> Wish | None:
    said = rest = " ".join(map(_as_meant, words(message)))
    for cue in _CUES.values():
        rest = cue.sub("", rest)
    if not _EMPTY.issuperset(rest.split()) or _GIVING_UP.search(said):
        return None
    return next((wish for wish, cue in _CUES.items() if cue.search(said)), None)


def _as_meant(word: str) -> str:
    word = re.sub(r"([a-z])\1\1+", r"\1", word)  # as in "plsss"
    near = process.extractOne(word, _OFTEN_MISTYPED, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near else word


def wants_something_new(message: str) -> bool:
    return _SOMETHING_NEW.search(message) is not None


def gives_example(sentence: str) -> bool:
    return _EXAMPLE.search(sentence) is not None
