"""Keeps an exercise that was pasted whole from being found as its own answer."""

import numpy as np

from ragcore.index.course_view import CourseView
from ragcore.text.english.messages import sets_a_task
from ragcore.text.tokenizer import terms, words
from ragcore.values.passages import PassageKind

COPIED_WORDS = 10  # so many in a row are no coincidence
PASSAGES_COMPARED = 10


def without_pasted_exercise(message: str, view: CourseView, allowed: np.ndarray) -> np.ndarray:
    """A question copied from a list of questions and answers sets no task, and a worked example holds its solution."""
    if not (pasted := _runs_of(message)):
        return allowed
    shared = np.zeros(len(allowed), dtype=int)
    for term in set(terms(message, view.language)):
        shared[view.positions_with(term)] += 1
    is_task, rest = sets_a_task(message), allowed.copy()
    holders = np.flatnonzero(allowed & (shared >= max(1, shared.max() / 2)))
    for position in holders[np.argsort(-shared[holders])[:PASSAGES_COMPARED]].tolist():
        passage = view.passage(position)
        is_exercise = passage.kind is PassageKind.EXERCISE or (is_task and passage.kind is not PassageKind.EXAMPLE)
        rest[position] = not (is_exercise and pasted & _runs_of(passage.text))
    rest.flags.writeable = False
    return rest


def _runs_of(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[start : start + COPIED_WORDS]) for start in range(len(said) - COPIED_WORDS + 1)}
