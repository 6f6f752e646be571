"""An answer on its way: its sentences as they are written, and then the whole."""

from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from ragcore.values.answer import Answer

_Result = TypeVar("_Result")
Writing = Generator[str, None, _Result]  # yields sentences, and returns its result


class Stopped(Exception):
    """Thrown into the writing when its reader has left. Unlike closing it, this lets the outcome be recorded."""


class Answering:
    def __init__(self, writing: Writing[Answer]) -> None:
        self._writing = writing
        self.answer: Answer | None = None  # set once it is recorded

    def __iter__(self) -> Iterator[str]:
        """Yields nothing for an answer that comes whole, such as a cached one."""
        while (sentence := self._advance(self._writing.__next__)) is not None:
            yield sentence

    def finish(self) -> Answer:
        for _ in self:
            pass
        assert self.answer is not None
        return self.answer

    def stop(self) -> Answer:
        """Between two sentences: write no more, and record what there is."""
        self._advance(lambda: self._writing.throw(Stopped()))
        return self.finish()

    def _advance(self, step: Callable[[], str]) -> str | None:
        if self.answer is None:
            try:
                return step()
            except StopIteration as end:
                self.answer = end.value
        return None
