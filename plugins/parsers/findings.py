"""What staff are told about a file, gathered while it is read."""

from collections.abc import Iterable

from ragcore import Block, Document, Locator


class Damaged(Exception):
    """The file breaks its format's rules. Any other exception is a fault of the reader, and is reported as one."""


class Findings:
    def __init__(self, warnings: Iterable[str] = ()) -> None:
        self._warnings = dict.fromkeys(warnings)
        self._withheld: dict[str, None] = {}
        self._unclear: dict[Locator, None] = {}

    def warn(self, message: str) -> None:
        self._warnings[message] = None

    def note_included(self, name: str) -> None:
        name = name.strip("\"' ")
        self.warn(f"It includes {name}, which was not read with it. If students need that file, upload it too.")

    def withhold(self, *names: str) -> None:
        """Name what was kept from students. Never quote it."""
        self._withheld.update(dict.fromkeys(names))

    def mark_unclear(self, place: Locator) -> None:
        """Its layout could not be made out. Staff are warned, and shown it beside what was read."""
        self._unclear[place] = None

    def document(self, blocks: Iterable[Block], title: str = "") -> Document:
        kept = tuple(block for block in blocks if block.text.strip())
        return Document(kept, title, tuple(self._warnings), tuple(self._withheld), tuple(self._unclear))
