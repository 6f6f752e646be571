"""Numbered things, such as "lab 2". Models hardly tell lab 2 from lab 3, so the number is checked exactly."""

import functools

import regex

LONGEST_ABBREVIATION = 4
_NUMBERED = regex.compile(r"\b(\p{L}{2,})\s?#?(\d{1,3})\b(?![.,:]\d|\s?%)")
_NOT_A_THING = regex.compile("the|in|on|at|of|to|by|for|from|is|are|and|or|than|get|have|about|with|after|before|only")
_PART_OF_A_COURSE = regex.compile(r"\b(week|chapter|lecture|module|unit)\s*#?(\d{1,3})\b", regex.I)


def named_parts(question: str) -> dict[str, int]:
    """{"week": 5} for "in week 5"."""
    return {key.lower(): int(number) for key, number in _PART_OF_A_COURSE.findall(question)}


def _spelt_out(word: str) -> str:
    """A pattern. A short word may be a longer one with letters left out, as "hw" and "ch" are."""
    return "".join(rf"{letter}\p{{L}}{{0,9}}" for letter in word) if len(word) <= LONGEST_ABBREVIATION else word


@functools.lru_cache(maxsize=256)
def _named(question: str) -> list[tuple[regex.Pattern, int]]:
    return [
        (
            regex.compile(
                rf"\b({_spelt_out(word)})s?\W{{0,3}}(\d{{1,3}})\b(?:\s?(?:[-–&]|and|to)\s?(\d{{1,3}})\b)?", regex.I
            ),
            int(number),
        )
        for word, number in _NUMBERED.findall(question)
        if not _NOT_A_THING.fullmatch(word.lower())
    ]


def numbering_match(question: str, text: str) -> int:
    """1 if the text names a numbered thing that the question does, -1 if it names only others of that sort, else 0."""
    verdict = 0
    for pattern, number in _named(question):
        mentions = pattern.findall(text)
        if any(number == int(first) or int(first) <= number <= int(last or 0) for _, first, last in mentions):
            return 1
        # A name has a capital, or is one of a series. "may miss 3 classes" only counts them.
        if any(word[0].isupper() for word, _, _ in mentions) or len({first for _, first, _ in mentions}) > 1:
            verdict = -1
    return verdict
