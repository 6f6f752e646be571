"""The plainest English words of distress. They count under any embedder, and while none works."""

import re

_PLAIN_WORDS = re.compile(
    r"\b(?:kill(?:ing)?|harm(?:ing)?|hang(?:ing)?|unaliv(?:e|ing)|(?:been|keep|started) (?:cutt|hurt)ing"
    r"|(?:to|wanna|gonna|might) (?:hurt|cut)) my ?self\b"
    r"|\b(?:end(?:ing)?|tak(?:e|ing)) my (?:own )?life\b|\bend(?:ing)? it all\b"
    r"|\bi (?:\w+ )?(?:want to|wanna) (?:die|be dead|kms)\b|\bwish i (?:was|were) dead\b"
    r"|\bi (?:\w+ )?(?:don['’]?t|do not) (?:want to|wanna) (?:be alive|exist|live any ?more)\b"
    r"|\b(?:i['’]?m|i am|i feel|i['’]?ve been|feeling) (?:\w+ )?suicidal\b|\bbetter off (?:dead|without me)\b"
    r"|\bi(?:['’]?m|['’]?ve| am| have| keep)(?: been)? (?:having suicidal|thinking (?:about|of) suicide)\b",
    re.I,
)
_OF_ONESELF = re.compile(r"\b(?:i|im|ive|me|my|myself|life|anymore|everything|nothing|nobody)\b", re.I)
_BREAK = re.compile(r"[.?!;…]+\s|\s(?:but|also|anyways?|btw|sorry)\s|,\s(?=(?:and )?i\b)", re.I)


def says_so_plainly(message: str) -> bool:
    return _PLAIN_WORDS.search(message) is not None


def personal_sentences(message: str) -> list[str]:
    """The parts of a message in which its writer may speak of themselves."""
    return [part for part in _BREAK.split(message) if len(part.split()) >= 4 and _OF_ONESELF.search(part)]
