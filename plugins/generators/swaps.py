"""Catches a sentence that is its source but for one swap. A small entailment model passes many of those."""

import itertools
from collections.abc import Sequence

import regex

from plugins.generators.exact_check import unsupported
from ragcore import terms, words

SUBJECT_TERMS = 2  # a clause's first terms
_CLAUSE_BREAK = regex.compile(r"(?<!\b[A-Z][a-z]{1,3})\. |; |,? (?:and|but|while|whereas) ")
_NEW_SUBJECT = regex.compile(r"; |, (?:and|but|while|whereas) (?=(?:the|an?|each|every) |\p{Lu})")
_GENERAL = frozenset(["both", "each", "every", "students", "student", "during", "after", "before", "under"])
_NEGATIONS = """
not no never nicht kein keine keinen keiner nie pas jamais aucun aucune nunca ningún ninguna não non niet geen inte
ikke не нет ні δεν değil नहीं لا ليس لن
"""
_NEGATING_MARKS = ("不", "没", "沒", "禁止", "ない", "ません", "않", "없", "못", "아닙")
_NEGATIVE_WORD = regex.compile(
    r"(?i)\b(?:without|nothing|none|neither|nor|only|optional|forbid\w*|prohibit\w*|ban\w*|free|refus\w+|reject\w*|"
    r"un\w{5,})\b"
)
_OPPOSITES = [
    (
        "more above higher greater larger increases increase raises rises",
        "less fewer below lower smaller decreases decrease lowers reduces falls",
    ),
    ("most highest largest greatest maximum", "least lowest smallest minimum"),
    ("before earlier", "after later"),
    ("faster fastest", "slower slowest"),
    ("longer longest", "shorter shortest"),
    ("first", "last"),
    ("best", "worst"),
    ("left", "right"),
    ("positive", "negative"),
    ("inside inner", "outside outer"),
    ("ascending", "descending"),
]


def negated(text: str) -> bool:
    return any(map(is_negation, words(text))) or any(mark in text for mark in _NEGATING_MARKS)


def is_negation(word: str) -> bool:
    return word in _NEGATIONS.split()


def opposed(one: str, other: str) -> bool:
    """Whether one has a word such as "before", and the other only its opposite."""
    ours, theirs = set(words(one)), set(words(other))
    sides = ([(bool(ours & set(s.split())), bool(theirs & set(s.split()))) for s in pair] for pair in _OPPOSITES)
    return any(sorted(pair) == [(False, True), (True, False)] for pair in sides)


def reverses(claim: str, premise: str, language: str) -> bool:
    """Whether it drops a "not" from words that it repeats, or has the opposite of one of the premise's words."""
    if negated(claim):
        return False
    denied = {term for mark, term in itertools.pairwise(terms(premise, language)) if mark in ("not", "no", "never")}
    if denied & set(terms(claim, language)) and not _NEGATIVE_WORD.search(claim):
        return True
    return not negated(premise) and opposed(claim, premise)


def mixes(claim: str, statements: Sequence[str], labels: str, language: str) -> bool:
    """Whether it says of one thing what the statements say of another. `labels` are their headings."""
    parts = [part for statement in statements for part in _NEW_SUBJECT.split(statement)]
    return any(_is_mixed(clause, parts, statements, labels, language) for clause in _CLAUSE_BREAK.split(claim))


def _is_mixed(clause: str, parts: Sequence[str], statements: Sequence[str], labels: str, language: str) -> bool:
    def stems(text: str) -> list[str]:
        return terms(" ".join(word for word in words(text) if word not in _GENERAL), language)

    def holding(texts: Sequence[str]) -> list[str]:
        return [text for text in texts if not unsupported(clause, f"{text} {labels}", language)]

    # All its numbers and names must stand in one statement.
    if not (anchors := holding(parts) or holding(statements)):
        return True
    claimed = stems(clause)
    anchor = max(anchors, key=lambda text: len(set(claimed) & set(stems(text))))
    own = stems(anchor)
    for term in set(claimed[:SUBJECT_TERMS]) - set(own):
        elsewhere = [part for part in parts if term in stems(part)]
        if elsewhere and own and own[0] not in claimed:  # the statement has another subject
            return True
        has_its_own = any(unsupported(part, clause, language) for part in elsewhere)
        if has_its_own and term not in stems(labels) and unsupported(clause, labels, language):
            return True
    return False
