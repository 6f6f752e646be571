"""What staff are told about a file, gathered while it is read."""

from collections.abc import Iterable

from ragcore import Block, Document


class Damaged(Exception):
    """The file breaks its format's rules. Any other exception is a fault of the reader, and is reported as one."""


class Findings:
    def __init__(self, warnings: Iterable[str] = ()) -> None:
        self._warnings = dict.fromkeys(warnings)
        self._withheld: dict[str, None] = {}

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def withhold(self, *names: str) -> None:
        """Name what was kept from students. Never quote it."""
        self._withheld.update(dict.fromkeys(names))

    def document(self, blocks: Iterable[Block], title: str = "") -> Document:
        kept = tuple(block for block in blocks if block.text.strip())
        return Document(kept, title, tuple(self._warnings), tuple(self._withheld))
