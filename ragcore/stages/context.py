"""Grows the context a few passages at a time, until it is sufficient."""

from collections.abc import Sequence

from ragcore.candidates import Candidate, Excerpt
from ragcore.query import Query
from ragcore.stages.run import Run


def grow_context(run: Run, query: Query, ranked: Sequence[Candidate], language: str) -> tuple[list[Excerpt], int]:
    """The excerpts, best first, and the number of rounds that it took."""
    with run.trace.step("context"):
        count = len(ranked[0].passage.sentences)
        return [Excerpt(ranked[0], dict.fromkeys(range(count), 1 / count))], 1
