"""Marks the worker's tasks that handle students' questions, so that the log withholds errors which may quote one."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

handles_questions: ContextVar[bool] = ContextVar("handles_questions", default=False)


@contextmanager
def handling_questions() -> Iterator[None]:
    token = handles_questions.set(True)
    try:
        yield
    finally:
        handles_questions.reset(token)
