"""Turns a question's text into a query: spelling, terms, intent, preferences and vector."""

import re

import numpy as np

from ragcore.component import Kind
from ragcore.embedding import unit_vectors
from ragcore.errors import PluginFault
from ragcore.intent import intent_of
from ragcore.query import Query
from ragcore.stages.run import Run
from ragcore.stages.wording import glossed, mend_spelling
from ragcore.storage import OpenCourse
from ragcore.student_words import subject_of, syllabus_words
from ragcore.tokenizer import estimate_tokens, terms

_NUMBERED = re.compile(r"\b(week|chapter|lecture|module|unit)\s*#?(\d{1,3})\b", re.I)


def understand(run: Run, text: str, course: OpenCourse) -> Query:
    mended = reworded = text
    if run.options.expansion.enabled:
        with run.guarded("reword", "expansion", "core") as details:
            mended = mend_spelling(text, course)
            reworded = details["question"] = glossed(mended, course, run.options.expansion.synonyms)
    language = course.view.language
    found = terms(subject_of(mended), language) or terms(mended, language)
    also = syllabus_words(mended) if run.options.expansion.enabled and language in ("en", "mul") else []
    added = terms(" ".join([reworded.removeprefix(mended), *also]), language)
    return Query(
        text=mended,
        glossed=reworded,
        terms=found,
        search_terms=[*found, *(term for term in dict.fromkeys(added) if term not in found)],
        weights=course.view.term_weights(found),
        intent=intent_of(mended),
        preferences={key.lower(): int(number) for key, number in _NUMBERED.findall(mended)},
        vector=embed_question(run, mended, course),
    )


def embed_question(run: Run, text: str, course: OpenCourse) -> np.ndarray | None:
    with run.guarded("embed", Kind.EMBEDDER, course.embedder.name):
        run.trace.local_tokens["retrieval"] += estimate_tokens(text)
        vector = unit_vectors(course.embedder, [text], questions=True)[0]
        if len(vector) != (indexed := course.snapshot.corpus.vectors.shape[1]):
            raise PluginFault(f"it returned a vector of {len(vector)} numbers, and those in the index have {indexed}")
        return vector
    return None
