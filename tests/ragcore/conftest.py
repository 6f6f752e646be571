import itertools
from pathlib import Path

import pytest

from ragcore import MemoryCourse

SAMPLE = Path(__file__).resolve().parents[2] / "courses" / "sample"


@pytest.fixture
def course_of(tmp_path):
    """course_of({"a.md": "text"}, hidden={…}, settings=[…]) gives a course in memory, on the real models."""
    numbers = itertools.count()

    def make(files, hidden=None, metadata=None, **options):
        course = MemoryCourse("CS101", **options)
        for name, text in (files | (hidden or {})).items():
            path = tmp_path / f"{next(numbers)}-{name}"
            path.write_text(text, encoding="utf-8")
            course.add(path, name=name, hidden=name not in files, metadata=(metadata or {}).get(name))
        return course

    return make


@pytest.fixture(scope="session")
def cs101_with():
    def make(*settings):
        course = MemoryCourse("CS101", settings=settings)
        for path in sorted(SAMPLE.glob("*.md")):
            week = {"week": int(path.name.split("-")[1])} if path.name.startswith("week") else {}
            course.add(path, metadata=week, hidden="solution" in path.name)
        return course

    return make


@pytest.fixture(scope="session")
def cs101(cs101_with):
    return cs101_with()
