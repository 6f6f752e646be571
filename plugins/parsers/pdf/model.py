"""What stands on a page. Coordinates are points, turned so that x runs along the text and y down the page."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    mono: bool = False
    math: bool = False
    symbols: str = ""  # "symbol", or the name of another font whose codes are not letters
    colour: int = 0  # 0xRRGGBB
    invisible: bool = False
    turn: int = 0  # degrees anticlockwise


class Box(NamedTuple):
    x0: float
    top: float
    x1: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[tuple[float, float]]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x0 <= x <= self.x1 and self.top <= y <= self.bottom

    def inset(self, by: float) -> "Box":
        return Box(self.x0 + by, self.top + by, self.x1 - by, self.bottom - by)


class Rule(NamedTuple):
    """A horizontal line at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Word:
    """A word, or the part of one that is in one style."""

    text: str
    x0: float
    x1: float
    base: float
    style: Style
    order: int  # its place in the file, which is usually the order in which it was typed
    spaced: bool = True  # the file has a space before it
    unmapped: bool = False  # its font does not say which characters it shows
    placed: bool = False  # no space was typed before it, in a file that types its spaces: it starts a cell
    underlined: bool = False

    @property
    def centre(self) -> tuple[float, float]:
        return (self.x0 + self.x1) / 2, self.base - 0.3 * self.style.size

    @property
    def box(self) -> Box:
        return Box(self.x0, self.base - 0.7 * self.style.size, self.x1, self.base)


@dataclass(slots=True)
class Table:
    rows: list[list[list[str]]]  # row, column, line of text
    lefts: list[float]  # where each column starts
    box: Box
    order: int
    marked: list[bool]  # for each row: bold, shaded or ruled off as a header would be
    ruled: bool = True
    page: int = 0  # the last that it stands on
    region: int = 0
    pages: list[int] = field(default_factory=list)  # of each row


@dataclass(slots=True)
class Span:
    """Words on one baseline with no wide gap between them, or a whole table."""

    words: list[Word]
    x0: float
    x1: float
    base: float
    size: float
    order: int
    table: Table | None = None

    @classmethod
    def holding(cls, table: Table) -> "Span":
        return cls([], table.box.x0, table.box.x1, table.box.top + 8, 10, table.order, table)


Row = list[Span]


@dataclass(slots=True)
class Line:
    text: str
    x0: float
    x1: float
    base: float
    size: float
    first_word: float  # its width, to tell whether it would have fitted on the line before
    indent: float  # where the text after a list marker starts
    bold: bool
    italic: bool
    underlined: bool
    mono: bool
    formula: bool
    colour: int  # -1 when mixed
    opens_marked: bool  # the first word is bold or underlined
    closes_marked: bool
    tabbed: bool  # it has a wide gap
    page: int = 0
    region: int = 0  # the column, or other run of lines, that it stands in
    left: float = 0  # the edges of that region
    right: float = 0

    def is_centred_over(self, other: "Line") -> bool:
        return abs(self.x0 + self.x1 - other.x0 - other.x1) < 0.7 * other.size and abs(self.x0 - other.x0) > 1


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    words: list[Word] = field(default_factory=list)
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    fills: list[tuple[Box, int]] = field(default_factory=list)  # with their colours; white ones are left out
    dots: list[Box] = field(default_factory=list)  # small shapes, which may be bullets or check boxes
    strokes: list[Rule] = field(default_factory=list)  # lines that are only roughly level, as a pen draws them
    pictures: list[Box] = field(default_factory=list)
    drawings: list[Box] = field(default_factory=list)  # made on the page afterwards, with a pen or a line tool
    arrows: list[Box] = field(default_factory=list)  # or their heads
    curves: int = 0  # shapes that are neither rules nor boxes, as letters turned into outlines are
    turn: int = 0  # the direction of most of its text
    right_to_left: bool = False  # x is then mirrored, so that lines and columns start at the low end
    is_slide: bool = False
    withheld: set[str] = field(default_factory=set)
    unclear: bool = False  # its layout could not be made out
