"""Reads a slide's shapes as they are laid out: in columns, as a timeline, as a diagram, one over another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import combinations
from statistics import pvariance

from plugins.parsers.findings import Findings
from plugins.parsers.tables import is_value
from plugins.parsers.typography import one_line
from ragcore import Block, BlockKind, Locator

Box = tuple[tuple[float, float], ...]  # its start and end on each axis, in points
X, Y = 0, 1
INSET = 6  # between a box and its text
WIDEST_GAP = 110  # between a heading and its items
Cover = Enum("Cover", "NONE LINE PARTLY OPAQUE")  # how a shape hides what is behind it


@dataclass(eq=False)
class Shape:
    box: Box
    blocks: list[Block]
    is_title: bool = False
    cover: Cover = Cover.NONE
    bold: bool = False  # its first paragraph is, or stands out in another way
    size: float = 18
    centred: bool = False
    middled: bool = False  # halfway down

    @property
    def text(self) -> str:
        return one_line(" ".join(block.text.removeprefix("- ") for block in self.blocks))

    @property
    def is_label(self) -> bool:
        return len(self.blocks) == 1 and _is_short(self.blocks[0])

    def centre(self, axis: int) -> float:
        return sum(self.box[axis]) / 2

    def lines_up_with(self, other: "Shape", axis: int) -> bool:
        return any(a.box[axis][0] < b.centre(axis) < a.box[axis][1] for a, b in ((self, other), (other, self)))

    def text_boxes(self) -> Iterator[Box]:
        """An estimate of where each block stands, which files do not store."""
        (left, right), (top, bottom) = self.box
        is_table = any(block.kind is BlockKind.TABLE_ROW for block in self.blocks)  # its rows fill the box
        room = max(right - left - 2 * INSET, 1)
        widths = [room if is_table else 0.5 * self.size * len(block.text) for block in self.blocks]
        lines = [math.ceil(w / room) + block.text.count("\n") for w, block in zip(widths, self.blocks, strict=True)]
        lines[:1] = [count + bool(self.blocks[0].columns) for count in lines[:1]]  # a table's header
        pitch = min(math.inf if is_table else 1.3 * self.size, (bottom - top) / max(sum(lines), 1))
        top += (bottom - top - pitch * sum(lines)) / 2 * self.middled
        for width, count in zip(widths, lines, strict=True):
            start = left + INSET + max(room - width, 0) / 2 * self.centred
            yield (start, start + min(width, room)), (top, top := top + count * pitch)

    def may_hide(self, box: Box) -> bool:
        if self.cover is not Cover.LINE:
            return self.cover is not Cover.NONE and _overlap(box, self.box) > 0.2
        is_struck = abs(self.centre(Y) - sum(box[Y]) / 2) < min((box[Y][1] - box[Y][0]) / 2, 2 * INSET)
        return is_struck and _overlap(box, (self.box[X], box[Y])) > 0.4


def _overlap(one: Box, other: Box) -> float:
    """As a share of the smaller width and height."""
    sides = [(min(b, d) - max(a, c), min(b - a, d - c)) for (a, b), (c, d) in zip(one, other, strict=True)]
    return math.prod(max(common, 0) / max(shorter, 1) for common, shorter in sides)


def is_outside(box: Box, size: Sequence[float]) -> bool:
    """Text parked beside the slide is never shown."""
    return any(0 < limit <= start or end < 0 for (start, end), limit in zip(box, size, strict=True))


def slide_blocks(shapes: list[Shape], notes: list[Block], number: int, findings: Findings) -> list[Block]:
    """The shapes are given from back to front."""
    layout = _Layout()
    for index, shape in enumerate(shapes):
        if layout.drop_covered(shape, shapes[index + 1 :]):
            findings.withhold(f"covered text on slide {number}")
    blocks = [Block(BlockKind.HEADING, shape.text, level=1) for shape in shapes if shape.is_title and shape.text]
    written = [shape for shape in shapes if shape.text and not shape.is_title]
    arrows = sum(shape.cover is Cover.LINE for shape in shapes)
    labels = _labels(written, arrows > 0)
    blocks += layout.read(_pair_values([shape for shape in written if shape not in labels], layout))
    blocks += [*(Block(BlockKind.PARAGRAPH, label.text) for label in labels), *notes, *layout.headed_columns]
    is_diagram = min(arrows, len(written)) > 2 or sum(is_value(shape.text) for shape in written) > 2
    if layout.doubtful or (is_diagram and all(block.kind is not BlockKind.TABLE_ROW for block in blocks)):
        findings.mark_unclear(Locator(slide=number))
    return [replace(block, locator=Locator(slide=number)) for block in blocks]


class _Layout:
    def __init__(self) -> None:
        self.doubtful = False
        self.headed_columns: list[Block] = []  # kept for the end, or the last heading would pass to what is below them

    def drop_covered(self, shape: Shape, fronts: list[Shape]) -> bool:
        covers, blocks = [front.box for front in fronts if front.cover is Cover.OPAQUE], shape.blocks
        placed = list(zip(blocks, shape.text_boxes(), strict=True))
        shape.blocks = [block for block, box in placed if all(_overlap(box, cover) < 0.45 for cover in covers)]
        self.doubtful |= bool(shape.blocks) and any(front.may_hide(box) for front in fronts for _, box in placed)
        return shape.blocks != blocks

    def read(self, shapes: list[Shape]) -> Iterator[Block]:
        bands = _split(shapes, Y)
        while bands:
            rows = [bands.pop(0)]
            while bands and _goes_on(rows, bands[0]):
                rows.append(bands.pop(0))
            together = [shape for row in rows for shape in row]
            columns = _split(together, X)
            if len(columns) == 1:
                heads_nothing = not bands and together[-1].bold and together[-1].is_label
                self.doubtful |= len(together) > 3 or (heads_nothing and len(_split(shapes, X)) > 1)
                yield from (block for shape in sorted(together, key=lambda s: s.box[Y]) for block in shape.blocks)
                continue
            # With nothing to set its first row apart, a grid of one-line boxes may as well run across.
            self.doubtful |= bool(rows[1:]) and len({(s.bold, s.size, len(s.blocks)) for s in together}) == 1
            left, right, *others = sorted(together, key=lambda shape: shape.box)
            if not (others or is_value(left.text)) and left.is_label and left.bold > right.bold and right.blocks[1:]:
                yield from self._column([left, right])  # a heading beside its items
            else:
                yield from (b for column in columns for b in self._column(sorted(column, key=lambda s: s.box[Y])))

    def _column(self, shapes: list[Shape]) -> Iterator[Block]:
        blocks = [block for shape in shapes for block in shape.blocks]
        first, name = shapes[0], blocks[0].text.removeprefix("- ")
        stands_out = len(first.blocks) == 1 or first.bold or name[-1] == ":" or blocks[0].kind is not blocks[1].kind
        if not (stands_out and blocks[1:] and _is_short(blocks[0])) or is_value(name):
            yield from self.read(shapes)
            return
        self.headed_columns.append(Block(BlockKind.HEADING, one_line(name), level=2))
        for block in blocks[1:]:  # an item is quoted with its heading
            is_prose = block.kind is BlockKind.PARAGRAPH
            self.headed_columns.append(Block(BlockKind.LIST_ITEM, f"- {block.text}") if is_prose else block)


def _is_short(block: Block) -> bool:
    return block.kind in (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM) and len(block.text) < 60 and block.text[-1] != "."


def _split(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    """At each gap that no shape crosses. Boxes are roomier than their text, so their edges do not count."""
    parts: list[list[Shape]] = []
    reach = -math.inf
    for shape in sorted(shapes, key=lambda shape: shape.box[axis]):
        start, end = shape.box[axis]
        edge = min((end - start) / 5, 3 * INSET)
        if start + edge > reach:
            parts.append([])
        parts[-1].append(shape)
        reach = max(reach, end - edge)
    return parts


def _goes_on(rows: list[list[Shape]], band: list[Shape]) -> bool:
    """Whether the band stands in the columns that the first row heads, and is no row of new headings."""
    columns = _split(rows[0], X)
    tops = [min(column, key=lambda shape: shape.box[Y]) for column in columns]
    looks = {(shape.bold, shape.text.endswith(":")) for shape in tops}  # they differ between a label and its value

    def are_headings(row: list[Shape]) -> bool:
        return all(shape.is_label and shape.bold == tops[0].bold for shape in row)

    starts_again = len(band) > 1 and are_headings(band) and not are_headings(rows[-1])
    is_near = band[0].box[Y][0] - max(shape.box[Y][1] for shape in rows[-1]) < WIDEST_GAP
    in_columns = len(_split([*rows[0], *band], X)) == len(columns) > 1
    return in_columns and is_near and len(looks) == 1 and are_headings(tops) and not starts_again


def _pair_values(shapes: list[Shape], layout: _Layout) -> list[Shape]:
    """Dates or figures along a line, each with its own labels, become the rows of one table."""
    values = [shape for shape in shapes if is_value(shape.text)]
    if len(values) < 2:
        return shapes
    axis = max((X, Y), key=lambda axis: pvariance(value.centre(axis) for value in values))
    if any(one.lines_up_with(other, axis) for one, other in combinations(values, 2)):
        return shapes
    level = [s for s in shapes if all(s.lines_up_with(v, Y) and not s.lines_up_with(v, X) for v in values)]
    values += [s for s in level if len(s.text) < 30 and s.bold == values[0].bold]  # such as "TBA", among the dates
    labels: dict[Shape, list[Shape]] = {value: [] for value in sorted(values, key=lambda value: value.centre(axis))}
    for shape in shapes:
        beside = [value for value in values if shape.lines_up_with(value, axis)]
        if len(beside) == 1 and shape not in values:
            labels[beside[0]].append(shape)
    if not (count := min(map(len, labels.values()))):
        return shapes
    layout.doubtful |= count > 2  # more like a table that is made of boxes
    rows = []
    for value, own in labels.items():
        nearest = sorted(own, key=lambda shape: abs(shape.centre(1 - axis) - value.centre(1 - axis)))[:count]
        rows.append([value, *nearest] if axis == X else sorted([value, *nearest], key=lambda shape: shape.box))
    table = replace(rows[0][0], blocks=[Block.table_row([shape.text for shape in row]) for row in rows])
    return [table, *(shape for shape in shapes if not any(shape in row for row in rows))]


def _labels(shapes: list[Shape], has_arrows: bool) -> list[Shape]:
    """The words that point at a listing or lie on it, which would pass for lines of it."""
    listings = [s for s in shapes if any(b.kind is BlockKind.CODE and "\n" in b.text for b in s.blocks)]
    short = [s for s in shapes if s not in listings and len(s.text.split()) <= 4 and s.text[-1] not in ".:"]
    short = [s for s in short if s.blocks[0].kind in (BlockKind.PARAGRAPH, BlockKind.CODE)]
    return [s for s in short if any(has_arrows or _overlap(s.box, listing.box) > 0.5 for listing in listings)]
