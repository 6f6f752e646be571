"""A slide's text boxes are read as those of a PowerPoint file are."""

import re
from dataclasses import replace

from plugins.parsers.findings import Findings
from plugins.parsers.office.slide_layout import Cover, Shape, Y, slide_blocks
from plugins.parsers.pdf.model import Box, Line, Page, Table
from ragcore import Block, BlockKind, Locator


def shape_of(items: list[Line | Table], blocks: list[Block]) -> Shape:
    boxes = [i.box if isinstance(i, Table) else (i.x0, i.base - i.size, i.x1, i.base + i.size / 4) for i in items]
    x0, top, x1, bottom = Box.around(corner for box in boxes for corner in (box[:2], box[2:]))
    looks = [(item.bold, round(item.size), item.colour) if isinstance(item, Line) else (False, 0, 0) for item in items]
    bold, size = looks[0][0] or (len(looks) > 2 and looks[0] not in looks[1:]), looks[0][1]
    texts = [block.text.split("\n") if block.kind is BlockKind.PARAGRAPH else [block.text] for block in blocks]
    blocks = [replace(block, text=line) for block, lines in zip(blocks, texts, strict=True) for line in lines]
    return Shape(((x0, x1), (top, bottom)), blocks, bold=bold, size=size)


def read_slide(shapes: list[Shape], page: Page) -> list[Block]:
    """Sizes say little on a slide; its title is the largest text among the topmost."""
    first = max(sorted(shapes, key=lambda shape: shape.box[Y])[:3], key=lambda shape: shape.size)
    stands_out = len(shapes) == 1 or first.bold or any(first.size > 1.1 * shape.size for shape in shapes)
    is_prose = first.blocks[0].kind not in (BlockKind.CODE, BlockKind.TABLE_ROW) and len(first.text) < 160
    is_on_top = first.box[Y][0] < page.height / 4 or all(first.box[Y] <= shape.box[Y] for shape in shapes)
    first.is_title = stands_out and is_prose and is_on_top and not re.search(r"^- |[^.]\.$", first.blocks[0].text)
    arrows = [Shape(((x0, x1), (top, bottom)), [], cover=Cover.LINE) for x0, top, x1, bottom in page.arrows]
    blocks = slide_blocks(arrows + shapes, [], page.number, findings := Findings())
    page.unclear |= bool(findings.document(()).unclear)
    return [replace(block, locator=Locator(page=page.number, slide=page.number)) for block in blocks]
