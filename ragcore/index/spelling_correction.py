"""Brings a question's words closer to the course's. Only passages that the caller may see have a say."""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ragcore.index.course_view import CourseView
from ragcore.ports import OpenCourse
from ragcore.text.tokenizer import stem, stop_words, terms

_MENDABLE = regex.compile(r"(?<![\w'’])[\p{Latin}\p{Cyrillic}\p{Greek}]{4,}(?![\w'’])")
_MISSING_APOSTROPHE = regex.compile(r"\b(what|when|where|who|how)s\b", regex.I)


def mend_spelling(text: str, course: OpenCourse) -> str:
    if course.view.language == "en":
        text = _MISSING_APOSTROPHE.sub(r"\1 is", text)
    return _MENDABLE.sub(lambda match: _mended(match[0], course), text)


def _mended(typed: str, course: OpenCourse) -> str:
    view, corpus, word = course.view, course.snapshot.corpus, typed.casefold()
    if word in stop_words(view.language) or view.positions_with(stem(word, view.language)).size:
        return typed
    near = process.extract(word, corpus.words_by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=1)
    uses = {other: int(view.visible[corpus.words.positions_of(other)].sum()) for other, _, _ in near}
    best = max(sorted(uses), key=uses.__getitem__, default="")
    if not uses.get(best) or _is_common_word(word, course):
        return typed
    return best.capitalize() if typed.istitle() else best


def _is_common_word(word: str, course: OpenCourse) -> bool:
    # The embedder's vocabulary serves as a dictionary, so that "lunch" does not become "launch".
    return course.embedder.count_tokens(word) - course.embedder.count_tokens("") <= 1


def glossed(text: str, course: OpenCourse, synonyms: Sequence[str]) -> str:
    """The question, followed in brackets by the course's other words for what it names."""
    view = course.view
    asked = terms(text, view.language)
    glosses: dict[str, None] = {}
    for group in _equivalents(asked, course, synonyms):
        phrases = {phrase: terms(phrase, view.language) for phrase in group}
        if any(_holds(asked, parts) for parts in phrases.values()):
            for phrase, parts in phrases.items():
                if not _holds(asked, parts) and is_known(phrase, view):
                    glosses[phrase] = None
    return f"{text} ({', '.join(glosses)})" if glosses else text


def is_known(phrase: str, view: CourseView) -> bool:
    """Whether one passage holds all of its terms."""
    holders = [view.positions_with(term) for term in terms(phrase, view.language)]
    return bool(holders) and functools.reduce(np.intersect1d, holders).size > 0


def _equivalents(asked: Sequence[str], course: OpenCourse, synonyms: Sequence[str]) -> Iterator[Sequence[str]]:
    for group in synonyms:
        yield [phrase.strip() for phrase in group.split("=")]
    for term in asked:
        for definition, positions in course.snapshot.corpus.acronyms.get(term, {}).items():
            if course.view.visible[positions].any():
                yield definition


def _holds(sequence: list[str], part: list[str]) -> bool:
    return bool(part) and any(sequence[start : start + len(part)] == part for start in range(len(sequence)))
