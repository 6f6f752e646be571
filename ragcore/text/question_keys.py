"""Tells when two questions are the same but for case, spacing and filler words, which needs no model."""

import functools
import unicodedata

import regex

from ragcore.text.tokenizer import stem

# Only these may differ between two wordings. Numbers, names, negations, question words, modal verbs and
# prepositions are not among them, so all of those must agree, and in the same order.
_FILLER = regex.compile("a|an|the|is|are|am|do|does|please|exactly|actually|just|hi|hello|thanks")
_OPENER = regex.compile(
    r"^(?:(?:hi|hello|hey|please)\W+)*(?:(?:can|could) you (?:please )?)?(?:tell me|explain) (?=wh|how)"
)
_CONTRACTED_IS = regex.compile(r"\b(what|when|where|who|how)['’]?s\b")
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)*|[\p{L}\p{M}]+|[^\s,.?!？。，¿¡]|(?<=\w)[!.](?=\S)|(?<=\d|\b\p{L})!")
_LABEL_A = regex.compile(r"(?<=\w )A\b")  # "group A" is a name, not an article


def normalised(question: str) -> str:
    """Folds case, spacing and the closing question mark or full stop. Every other symbol stays: C++ is not C#."""
    folded = " ".join(unicodedata.normalize("NFC", question).casefold().split())
    return folded.rstrip("?？؟.。। ") or folded


def meaning(question: str, language: str) -> list[str]:
    """The tokens that carry a question's meaning, in order."""
    if language != "en":
        return _TOKEN.findall(normalised(question))
    text = _CONTRACTED_IS.sub(r"\1 is", _OPENER.sub("", normalised(_LABEL_A.sub("(a)", question))))
    return [_singular(token) for token in _TOKEN.findall(text) if not _FILLER.fullmatch(token)]


def _singular(token: str) -> str:
    # Full stemming would make "employer" and "employee" one word.
    return (
        token[:-1] if len(token) > 3 and token.endswith("s") and stem(token, "en") == stem(token[:-1], "en") else token
    )


def same_meaning(one: str, other: str, language: str) -> bool:
    return bool(readings(one, language) & readings(other, language))


@functools.lru_cache(maxsize=10_000)  # each question is compared with every approved wording
def readings(question: str, language: str) -> frozenset[tuple[str, ...]]:
    """Its meaning as asked, and with a lead-in such as "In week 2," moved to the end."""
    lead_in, comma, rest = question.partition(", ")
    orders = [meaning(question, language)]
    if comma and regex.match(r"(?i)(in|for|during|on) ", lead_in):
        orders.append(meaning(rest, language) + meaning(lead_in, language))
    return frozenset(tuple(order) for order in orders if order)
