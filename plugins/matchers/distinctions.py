"""Differences between two questions that models overlook: "Celsius to Fahrenheit" and its reverse score 0.99."""

import unicodedata
from collections.abc import Iterator, Sequence

import regex

from plugins.generators.swaps import is_negation, negated, opposed
from ragcore import terms, words

NEGATION_REACH = 2  # terms
_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_ROMAN = "- i ii iii iv v vi vii viii ix x xi xii"
_SPELT = {name: str(n) for names in (_CARDINALS, _ORDINALS, _ROMAN) for n, name in enumerate(names.split())}
_LABEL = regex.compile(
    r"""(?<thing>\p{Latin}+)?[ \#]*(?<label>
        \d+(?:[.:]\d+)*(?:[a-z]\b)?                                      # 2, 3.1, 4b
        | (?<=\w\ )(?:[A-HJ-Z][+-]?|[b-hj-qstvxz])(?![\w'’/&.+\#-])      # group A, a B+, part c
        | (?<=\w\ )[Ii](?=\s*(?:[?.,]|$)) | (?<=\ \p{Lu}\p{Ll}+\ )I\b    # Exam I, but not the pronoun
        | \b(?i:"""
    + "|".join(name for name in _SPELT if len(name) > 1 and name != "one")
    + r""")\b | (?<!(?:the|this|that|which|any|no)\ )\bone\b
        | (?<=第)[一二三四五六七八九十]+
    )""",
    regex.VERBOSE,
)
_LANGUAGE_NAME = regex.compile(r"(?i)\b\p{L}(?:\+\+|#(?!\s?\d))")
_OPERATOR = regex.compile(r"[=<>!*/+&|^]{2,}(?<!!!)|[=<>*^]|(?<=[\d ])[/+-](?=[\d ])(?! \p{L}{2})")
_NEGATING_PREFIX = regex.compile(r"(?:un|non|dis|in|im|ir|il)(\p{L}{4,})")
_CLAUSE_BREAK = regex.compile(r"[,.;?!] ")
_TYPED_NOT = regex.compile(
    r"(?i)\b(?:do|does|did|is|are|was|were|ca|wo|should|would|could|have|has)nt\b|\bwithout\b|\bnon\b"
)
_LISTING = frozenset(["and", "or", "vs", "versus"])
_ARROWS = {"to": "to", "into": "to", "from": "from", "than": "than", "before": "before", "after": "after", "by": "by"}


def contradicts(one: str, other: str, language: str) -> bool:
    """Whether they ask about different things, however alike they are otherwise."""
    one, other = (unicodedata.normalize("NFKC", text) for text in (one, other))
    return (
        _labels_differ(one, other)
        or _symbols_differ(one, other)
        or _polarity_differs(one, other, language)
        or _is_reversed(one, other, language)
        or (language in ("en", "mul") and opposed(one, other))
    )


def leaves_open(question: str, known: str) -> bool:
    """Whether the known one is about a numbered thing, such as lab 2, that the question does not name."""
    named = {label for _, label in _labels(question)}
    return any(len(label) < 3 and label not in named for _, label in _labels(known))


def _labels(text: str) -> list[tuple[str, str]]:
    """Each number or letter, after the word before it."""
    return [(_lower(found["thing"]), _value(_lower(found["label"]))) for found in _LABEL.finditer(text)]


def _lower(text: str | None) -> str:
    return (text or "").lower()


def _value(label: str) -> str:
    return str(int(label)) if label.isdecimal() else _SPELT.get(label, label.removesuffix(":00"))


def _labels_differ(one: str, other: str) -> bool:
    ours, theirs = _labels(one), _labels(other)
    if _each_has_its_own({label for _, label in ours}, {label for _, label in theirs}):
        return True
    # "lab 2, question 3" has the numbers of "lab 3, question 2".
    return any(
        _each_has_its_own(*({label for own, label in side if own == thing} for side in (ours, theirs)))
        for thing in {thing for thing, _ in ours if thing}
    )


def _each_has_its_own(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours - theirs and theirs - ours)


def _symbols_differ(one: str, other: str) -> bool:
    names = [set(_LANGUAGE_NAME.findall(text.lower())) for text in (one, other)]
    return names[0] != names[1] or _each_has_its_own(set(_OPERATOR.findall(one)), set(_OPERATOR.findall(other)))


def _polarity_differs(one: str, other: str, language: str) -> bool:
    """A "not" counts where it bears on a word of both. In "I can't find it, where is the room?" it does not."""
    if language != "en":
        return negated(one) != negated(other)
    one, other = _TYPED_NOT.sub(" not", one), _TYPED_NOT.sub(" not", other)
    return _denies(one, other) or _denies(other, one)


def _denies(one: str, other: str) -> bool:
    ours, theirs = set(terms(one, "en")), set(terms(other, "en"))
    prefixed = {found[1] for term in ours - theirs if (found := _NEGATING_PREFIX.fullmatch(term))}
    return not negated(other) and not theirs.isdisjoint([*prefixed, *_denied(one)])


def _denied(text: str) -> Iterator[str]:
    for said in (terms(clause, "en") for clause in _CLAUSE_BREAK.split(text)):
        for place, term in enumerate(said):
            if is_negation(term):
                yield from said[place + 1 : place + 1 + NEGATION_REACH]


def _is_reversed(one: str, other: str, language: str) -> bool:
    ours, theirs = words(one), words(other)
    if len(ours) == len(theirs) and sorted(ours) == sorted(theirs):
        moved = [place for place, pair in enumerate(zip(ours, theirs, strict=True)) if pair[0] != pair[1]]
        between = ours[moved[0] + 1 : moved[1]] if len(moved) == 2 else []
        if between and _LISTING.isdisjoint(between):  # two words have changed places, and not within a list
            return True
    return not {(second, arrow, first) for first, arrow, second in _directions(ours, language)}.isdisjoint(
        _directions(theirs, language)
    )


def _directions(said: Sequence[str], language: str) -> set[tuple[str, str, str]]:
    """The terms before each word such as "to" or "than", each with the term that follows it."""
    found = set()
    for place, word in enumerate(said):
        if word in _ARROWS:
            before, after = (terms(" ".join(part), language) for part in (said[:place], said[place + 1 :]))
            found |= {(first, _ARROWS[word], second) for first in before for second in after[:1] if first != second}
    return found
