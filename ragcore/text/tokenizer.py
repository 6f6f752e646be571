"""One tokenizer for materials and questions, in any script."""

import functools
import math
import threading
import unicodedata

import regex
import Stemmer

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_CJK}]]"
_WORD = regex.compile(
    rf"""\b[oθω]\([^()\n]{{1,20}}\)      # O(n^2)
    | [{_CJK}]+
    | {_LETTER}{{2,}}(?=\d)              # cs101 is cs 101
    | \d+(?:\.\d+)+
    | %
    | [{_LETTER}\d]+(?:\+\+|\#(?!\d))?   # c++, c#
    """,
    regex.VERBOSE | regex.V1,
)
_ORDERS_OF_GROWTH = ("o(", "θ(", "ω(")
_CJK_CHARACTER = regex.compile(f"[{_CJK}]")
_NEGATIVE_CONTRACTION = regex.compile(r"(?:\b(?:can|won)['’]t|\bcannot|n['’]t)\b")
_OTHER_CONTRACTION = regex.compile(r"(?<=\p{L})['’](?:s|m|re|ve|ll|d)\b")

# Published English lists drop words that matter in a course, such as "test", "late" and "not".
_ENGLISH_STOP_WORDS = """
a about all also am an and any anything are as at be been being but by can could did do does doing for from get had has
have having he her here him his how i if im in into is it its just may me might much must my of on or our ours please
shall she should so some something such tell than that the their them then there these they this those to us very was
we were what whats when whens where wheres which while who whom whos whose why will with would you your
"""

# Schedules abbreviate what questions spell out. "Sat", "Sun" and "Mar" are left alone, being words too.
_CALENDAR = """
january february april june july august september october november december monday tuesday wednesday thursday friday
"""
_SPELT_OUT = {name[:length]: name for name in _CALENDAR.split() for length in (3, 4, 5)}
_SPELT_OUT["%"] = "percent"
_ORDINAL = regex.compile(r"(\d+)(?:st|nd|rd|th)")

_stemmers = threading.local()  # a stemmer is not thread-safe


def words(text: str) -> list[str]:
    """Lower-case words, in order. A run of Chinese, Japanese or Korean characters is one word."""
    text = unicodedata.normalize("NFKC", text).casefold()
    if "'" in text or "’" in text or "cannot" in text:
        text = _OTHER_CONTRACTION.sub("", _NEGATIVE_CONTRACTION.sub(" not", text))
    if any(opening in text for opening in _ORDERS_OF_GROWTH):  # the only words that can hold a space
        return [word.replace(" ", "") for word in _WORD.findall(text)]
    # The pattern is slow, and most of a text is plain words that need none.
    return [
        word for run in text.split() for word in ((run,) if run.isascii() and run.isalpha() else _WORD.findall(run))
    ]


def terms(text: str, language: str) -> list[str]:
    """What lexical search matches on: stems without stop words, and single and paired CJK characters."""
    return list(_terms(text, language))


@functools.lru_cache(maxsize=4096)  # several stages look at the same few sentences
def _terms(text: str, language: str) -> tuple[str, ...]:
    found: list[str] = []
    skipped = stop_words(language)
    for word in words(text):
        if not word.isascii() and _CJK_CHARACTER.match(word):
            found += [gram for gram in _characters_and_pairs(word) if gram not in skipped]
        elif word not in skipped:
            found.append(stem(word, language))
    return tuple(found)


def _characters_and_pairs(run: str) -> list[str]:
    return [*run, *(run[index : index + 2] for index in range(len(run) - 1))]


@functools.lru_cache(maxsize=100_000)
def stem(word: str, language: str) -> str:
    if language == "en":
        word = ordinal[1] if (ordinal := _ORDINAL.fullmatch(word)) else _SPELT_OUT.get(word, word)
    stemmers = vars(_stemmers)
    if language not in stemmers:
        try:
            stemmers[language] = Stemmer.Stemmer(language)
        except KeyError:
            stemmers[language] = None
    return (stemmers[language].stemWord(word) or word) if stemmers[language] and word.isalpha() else word


@functools.cache
def stop_words(language: str) -> frozenset[str]:
    if language in ("en", "mul"):
        return frozenset(_ENGLISH_STOP_WORDS.split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language))


def estimate_tokens(text: str) -> int:
    """Four characters a token, or two in Chinese, Japanese and Korean."""
    dense = 0 if text.isascii() else len(_CJK_CHARACTER.findall(text))
    return math.ceil((len(text) - dense) / 4 + dense / 2)
