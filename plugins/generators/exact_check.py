"""The exact check: every number, date, name and address in a sentence must stand in its source."""

import unicodedata

import regex

from ragcore import terms, words

_UNITS = """
zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
eighteen nineteen
"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = {word: value for value, word in enumerate(_UNITS.split())}
_SPELT |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_SPELT_NUMBER = regex.compile(
    rf"(?i)\b(?:({'|'.join(_TENS.split())})[- ](?=(?:{'|'.join(_UNITS.split()[1:10])})\b))?({'|'.join(_SPELT)})\b"
)
_LOOSE_ONE = regex.compile(r"(?i)\b(?<!(?:twenty|ty)[- ])one\b")  # as often a pronoun, or "a", as a number
_NUMBER = regex.compile(r"(?:(?<![\w)]|[\d)]\s|\b\w\s)-)?\d+(?:[.,:]\d+)*")
_MEASURES = regex.compile(r"(?i)(?<=\d\s?)(?:[ap]m\b|%)|\b(?:hundred|thousand|million|billion)\b|[$€£]")
_ADDRESS = regex.compile(r"(?i)(?:\b[a-z]+://|\bwww\.)[^\s)>\]]*\w|[\w.+-]+@[\w.-]*\w|\b[\w-]+\.(?:com|org|net|edu)\b")
_NAME = regex.compile(r"\b[OΘΩ]\([^()]{1,20}\)|(?<=\S\s+[(\"“]?)\p{Lu}[\p{L}\p{M}]*[+#]*|\b\p{Lu}{2,}\b")
_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_CALENDAR = regex.compile(rf"\b(?:{_MONTHS}|(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day|noon|midnight))(?=s?\b)")
_LABELLED = regex.compile(r"\b(\p{L}{3,})[.:]? (\d+)\b")


def unsupported(claim: str, source: str, language: str) -> list[str]:
    """The particulars of the claim that the source lacks."""
    claim, source = _plain(_LOOSE_ONE.sub("a", claim), language), _plain(source, language)
    known = {*words(source), *terms(source, language)}
    names = [*_NAME.findall(claim), *_CALENDAR.findall(claim)]
    return [
        *sorted(_figures(claim) - _figures(source)),
        *(address for address in _ADDRESS.findall(claim) if address not in _ADDRESS.findall(source)),
        *(name for name in names if not _is_named(name, source, known, language)),
        *_mislabelled(claim, source, language),
    ]


def _plain(text: str, language: str) -> str:
    """With each number in one spelling."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    text = regex.sub(r"\d", lambda digit: str(int(digit[0])), text)
    text = regex.sub(r"(?<=\d):00\b", "", regex.sub(r"\b0(?=\d:\d\d)", "", text))
    if language in ("en", "mul"):
        text = _SPELT_NUMBER.sub(lambda m: str(sum(_SPELT[word.lower()] for word in m.groups() if word)), text)
        text = regex.sub(r"(?<=\d),(?=\d{3}\b)|(?<=\d)(?:st|nd|rd|th)\b", "", text)
        text = regex.sub(r"(?i)(?<=\d) ?([ap])\.m\.", r" \1m", regex.sub(r"(?i) ?\bper ?cent\b", "%", text))
        text = regex.sub(rf"\b(\d\d?) (?:of )?({_MONTHS})\b(?! \d\d?\b)", r"\2 \1", text)
        text = regex.sub(r"(\d+) dollars?\b", r"$\1", text)
    return text


def _figures(text: str) -> set[str]:
    return {*_NUMBER.findall(text), *(measure.lower() for measure in _MEASURES.findall(text))}


def _is_named(name: str, source: str, known: set[str], language: str) -> bool:
    if len(name) == 1:  # a grade or a group, which the article "a" must not stand in for
        return name == "I" or bool(regex.search(rf"\b{name}\b", source))
    if "(" in name:
        return name.replace(" ", "") in source.replace(" ", "")
    if not terms(name, language):  # a small word, or the month of May
        return name != "May" or name in source
    return known.issuperset(terms(name, language))


def _mislabelled(claim: str, source: str, language: str) -> list[str]:
    """Such as "room 14" where the source has a 14, but calls only other numbers a room."""
    given: dict[tuple[str, ...], set[str]] = {}
    for label, number in _LABELLED.findall(source):
        given.setdefault(tuple(terms(label, language)), set()).add(number)
    return [
        f"{label} {number}"
        for label, number in _LABELLED.findall(claim)
        if (key := tuple(terms(label, language))) and number not in given.get(key, {number})
    ]
