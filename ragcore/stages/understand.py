"""Turns a question's text into a query: spelling, terms, intent, preferences and vector."""

import numpy as np

from ragcore.errors import PluginFault
from ragcore.extension.component import Kind
from ragcore.extension.embedder_checks import unit_vectors
from ragcore.index.spelling_correction import glossed, mend_spelling
from ragcore.ports import OpenCourse
from ragcore.run import Run
from ragcore.text.english.intent import intent_of
from ragcore.text.english.numbering import named_parts
from ragcore.text.english.topics import subject_of
from ragcore.text.tokenizer import estimate_tokens, terms
from ragcore.values.query import Query


def understand(run: Run, text: str, course: OpenCourse) -> Query:
    mended = reworded = text
    if run.options.expansion.enabled:
        with run.guarded("reword", "expansion", "core") as details:
            mended = mend_spelling(text, course)
            reworded = details["question"] = glossed(mended, course, run.options.expansion.synonyms)
    view = course.view
    found = terms(subject_of(mended, view.code), view.language) or terms(mended, view.language)
    added = terms(reworded.removeprefix(mended), view.language)
    return Query(
        text=mended,
        glossed=reworded,
        terms=found,
        search_terms=[*found, *(term for term in dict.fromkeys(added) if term not in found)],
        weights=view.term_weights(found),
        intent=intent_of(mended),
        preferences=named_parts(mended),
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
