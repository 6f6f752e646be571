"""What a parser is given, and the typed blocks that it returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath

MEGABYTE = 1024 * 1024
CELL_SEPARATOR = " | "


@dataclass(frozen=True, slots=True)
class Locator:
    """Where a text stands in its material. Pages, slides and notebook cells count from 1."""

    page: int | None = None
    slide: int | None = None
    seconds: int | None = None
    cell: int | str | None = None  # a notebook cell's number, or a sheet's cell such as "A5"
    heading: str | None = None  # the chunker fills this in

    def as_dict(self) -> dict[str, int | str]:
        return {name: value for name in self.__slots__ if (value := getattr(self, name)) is not None}

    def __str__(self) -> str:
        names = ("page", "cell") if self.page == self.slide else ("page", "slide", "cell")  # a slide saved as PDF
        places = [f"{name} {value}" for name in names if (value := getattr(self, name))]
        if self.seconds is not None:
            places.append(f"at {self.seconds // 60}:{self.seconds % 60:02}")
        return ", ".join([*places, self.heading] if self.heading else places)


class BlockKind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    LIST_ITEM = "list-item"
    TABLE_ROW = "table-row"
    CODE = "code"
    FORMULA = "formula"


@dataclass(frozen=True, slots=True)
class Block:
    """One heading, paragraph, list item, table row, piece of code or formula, as plain text.

    A line break in a paragraph is one that its author meant: wrapped lines are joined. A list item starts with
    its marker ("- " or "3. "). Code and formulas keep their spacing.
    """

    kind: BlockKind
    text: str
    locator: Locator = Locator()
    level: int = 0  # a heading's depth, from 1
    columns: str = ""  # a table row's header line, which is no block of its own

    @classmethod
    def table_row(cls, cells: Sequence[str], columns: Sequence[str] = (), locator: Locator = Locator()) -> "Block":
        return cls(BlockKind.TABLE_ROW, _join_cells(cells), locator, columns=_join_cells(columns))


def _join_cells(cells: Sequence[str]) -> str:
    # Empty cells before the last value stay, so that each value lines up with its column's name.
    texts = [" ".join(cell.split()) for cell in cells]
    while texts and not texts[-1]:
        texts.pop()
    return CELL_SEPARATOR.join(texts).strip()


@dataclass(frozen=True, slots=True)
class Document:
    """The text of one file that students may read."""

    blocks: tuple[Block, ...]
    title: str = ""
    warnings: tuple[str, ...] = ()  # for staff: a guessed encoding, pages that were not read
    withheld: tuple[str, ...] = ()  # what was kept from students, such as "slide 4 (hidden)"
    unclear: tuple[Locator, ...] = ()  # pages or slides whose layout could not be made out; staff are warned of them

    @property
    def text(self) -> str:
        parts, columns, previous = [], "", None
        for block in self.blocks:
            continues = block.kind is previous and block.kind in (BlockKind.TABLE_ROW, BlockKind.LIST_ITEM)
            parts.append("\n" if continues and block.columns == columns else "\n\n")
            if block.columns and block.columns != columns:
                parts.append(block.columns + "\n")
            parts.append(block.text)
            columns, previous = block.columns, block.kind
        return "".join(parts[1:])


@dataclass(frozen=True, slots=True)
class Limits:
    """How much reading one file or archive may take."""

    file_bytes: int = 200 * MEGABYTE
    pages: int = 5_000
    unpacked_bytes: int = 2_048 * MEGABYTE
    archive_entries: int = 20_000
    archive_depth: int = 2
    seconds: int = 900
    memory_bytes: int = 2_048 * MEGABYTE


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file to read. `name` is what its owner calls it; `path` may be named anything."""

    path: Path
    name: str
    language: str = ""  # the course's ISO 639-1 code, if it is known
    include_notes: bool = False  # staff chose to show speaker notes to students
    limits: Limits = field(default_factory=Limits)
    time_zone: str = "UTC"  # the course's, for a file that gives times as instants
    stands_alone: bool = False  # nobody can open the file, so links should keep their addresses and code its backticks

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def head(self, size: int = 4096) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)
