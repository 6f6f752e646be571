from datetime import UTC, datetime

import pytest

import ragcore
from ragcore.extension.component import Kind
from ragcore.testing.bench import plugin_with


def test_components_see_the_dates_that_a_file_was_added_with(write_files):
    seen = {}

    class Noting(ragcore.Reranker):
        name = "noting"

        def rerank(self, request):
            seen.update({candidate.material.name: candidate.material for candidate in request.candidates})
            return [0.5] * len(request.candidates)

    folder = write_files({"old.md": "The exam is in room Z91.", "new.md": "The exam is on 14 October."})
    course = ragcore.MemoryCourse(settings=["reranker=noting"], plugins=[plugin_with({Kind.RERANKER: Noting})])
    start, written, released = datetime.now(UTC), datetime(2020, 1, 1, tzinfo=UTC), datetime(2020, 2, 1, tzinfo=UTC)
    course.add(folder / "old.md", updated_at=written, released_at=released)
    course.add(folder / "new.md")

    course.search("When and where is the exam?")

    assert (seen["old.md"].updated_at, seen["old.md"].released_at) == (written, released)
    assert seen["new.md"].updated_at >= start and seen["new.md"].released_at is None
    with pytest.raises(ragcore.InvalidInput, match="time zone"):
        course.add(folder / "new.md", updated_at=written.replace(tzinfo=None))
