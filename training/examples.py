"""What the course model learns from: each question with the passages that the search finds for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ragcore import Passage
from ragcore.evaluation.cases import Case, holds
from training.question_sets import Labelled
from training.search import IndexedCourse

DEPTH = 24


@dataclass(frozen=True)
class Example:
    question: str  # as the reranker gets it
    right: Sequence[tuple[Passage, Sequence[bool]]]  # each with whether each of its sentences is evidence
    wrong: Sequence[Passage]  # the best-ranked first


def evidence_sentences(case: Case, passage: Passage) -> list[bool]:
    """Whether each sentence is part of the shortest runs of sentences that hold some evidence."""
    sentences = passage.sentences
    marked = [False] * len(sentences)
    for span in (span for span in case.evidence if holds(passage.text, span)):
        for length in range(1, len(sentences) + 1):
            runs = [range(start, start + length) for start in range(len(sentences) - length + 1)]
            runs = [run for run in runs if holds(passage.text[sentences[run[0]].start : sentences[run[-1]].end], span)]
            for index in {index for run in runs for index in run}:
                marked[index] = True
            if runs:
                break
    return marked


def examples_of(asked: Sequence[tuple[Labelled, IndexedCourse]]) -> list[list[Example]]:
    """By course. A question is left out if its evidence is not marked, or was lost when its file was read."""
    courses: dict[str, list[Example]] = {}
    for question, course in sorted(asked, key=lambda row: row[0].course):
        case = question.case
        right = [passage for passage in course.passages if any(holds(passage.text, span) for span in case.evidence)]
        if right or not case.answerable:
            query, found = course.found(case.question, DEPTH)
            wrong = [
                candidate.passage for candidate in found if not any(candidate.passage.text == p.text for p in right)
            ]
            marked = [(passage, evidence_sentences(case, passage)) for passage in right]
            courses.setdefault(question.course, []).append(Example(query.glossed, marked, wrong))
    return list(courses.values())
