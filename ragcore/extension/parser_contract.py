"""The contract of a parser."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import ClassVar

from ragcore.extension.component import Component
from ragcore.values.documents import Document, SourceFile


class Match(IntEnum):
    """How sure a parser is that a file is its own. The surest parser reads it."""

    NO = 0
    LAST_RESORT = 1
    BY_NAME = 2
    BY_CONTENT = 3


class Parser(Component, ABC):
    suffixes: ClassVar[tuple[str, ...]] = ()  # lower case, with the dot
    version: ClassVar[int] = 1  # raise it when `parse` gives other text, and stored files are read again

    def match(self, source: SourceFile) -> Match:
        return Match.BY_NAME if source.suffix in self.suffixes else Match.NO

    @abstractmethod
    def parse(self, source: SourceFile) -> Document:
        """Read the file, or raise ParseError with the cause and the remedy."""
