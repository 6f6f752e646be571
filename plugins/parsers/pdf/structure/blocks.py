"""From a document's lines and tables to typed blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import add

from plugins.parsers.pdf.characters import CROSSED_OUT
from plugins.parsers.pdf.layout.lines import CHOICES
from plugins.parsers.pdf.model import Line, Page, Table
from plugins.parsers.pdf.structure.headings import heading_levels
from plugins.parsers.pdf.structure.line_joining import Joiner
from plugins.parsers.pdf.structure.paragraphs import BULLET, NUMBERED, Paragraph, Spacing, paragraphs_of
from plugins.parsers.pdf.structure.slides import read_slide, shape_of
from plugins.parsers.pdf.structure.table_rows import row_blocks, with_whole_tables
from ragcore import Block, BlockKind, Locator

_NEXT_SENTENCE = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|No|Ch|pp|vs))(?<!\b(?:Mrs|Fig|e\.g|i\.e))(?<!\bProf)"
    r"[.!?؟।][\"'”’)\]]* (?=[^a-z\d])|[。！？]"
)
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_CODE_SIGNS = re.compile(r"[=(){}\[\];<>#$_]|^\s*(?:def|for|if|import|return)\b")


def blocks_of(items: list[Line | Table], slides: dict[int, Page]) -> list[Block]:
    lines = [item for item in items if isinstance(item, Line)]
    _unmark_typewritten_prose(lines)
    cells = [text for item in items if isinstance(item, Table) for row in item.rows for cell in row for text in cell]
    joiner, spacing = Joiner([line.text for line in lines] + cells), Spacing(lines)
    blocks: list[Block] = []
    for slide, run in groupby(items, key=lambda item: slides.get(item.page)):
        if slide is None:
            blocks += _blocks(list(run), joiner, spacing, headed=True)
            continue
        boxes = [list(box) for _, box in groupby(run, key=lambda item: item.region)]
        shapes = [shape_of(box, found) for box in boxes if (found := _blocks(box, joiner, spacing, headed=False))]
        blocks += read_slide(shapes, slide) if shapes else []
    return blocks


def _blocks(items: list[Line | Table], joiner: Joiner, spacing: Spacing, headed: bool) -> list[Block]:
    paragraphs = paragraphs_of(with_whole_tables(items), spacing)
    levels = heading_levels(paragraphs, spacing) if headed else {}
    blocks: list[Block] = []
    code: list[Line] = []
    for index, item in enumerate(paragraphs):
        before = paragraphs[index - 1] if index else None
        if isinstance(item, list) and item[0].mono:
            code += item
            continue
        blocks += _code_blocks(code)
        code = []
        if isinstance(item, Table):
            blocks += row_blocks(item, joiner)
        elif index in levels:
            text = joiner.join(line.text for line in item)
            # A date or a number just above a title is part of it, and would otherwise head nothing.
            if levels.get(index - 1, 0) > levels[index] and isinstance(before, list):
                text = f"{blocks.pop().text} {text}" if spacing.is_close(before[-1], item[0]) else text
            blocks.append(Block(BlockKind.HEADING, text, Locator(page=item[0].page), levels[index]))
        else:
            first, *rest = _text_blocks(item, joiner)
            if isinstance(before, list) and _is_next_line(blocks[-1], before, first, item, spacing):
                first = replace(blocks[-1], text=f"{blocks.pop().text}\n{first.text}")
            blocks += [first, *rest]
    return [block for block in [*blocks, *_code_blocks(code)] if block.text.strip() not in ("", CROSSED_OUT)]


def _unmark_typewritten_prose(lines: list[Line]) -> None:
    """Typewriter letters mean code, unless the whole document or a lone address is set in them."""
    mono = [line for line in lines if line.mono]
    typewritten = len(mono) > 0.8 * len(lines) and sum(bool(_CODE_SIGNS.search(m.text)) for m in mono) < len(mono) / 3
    for line in mono:
        if typewritten or re.fullmatch(r"(?:https?://|www\.)\S+", line.text):
            line.mono, line.text = False, " ".join(line.text.split())


def _text_blocks(lines: Paragraph, joiner: Joiner) -> Iterator[Block]:
    """One block a page. A sentence that a page end broke is finished on the earlier page."""
    texts = [_LEADER.sub(" … ", line.text) if ".." in line.text or ". ." in line.text else line.text for line in lines]
    kind = BlockKind.PARAGRAPH
    if bullet := BULLET.match(texts[0]):
        kind, texts[0] = BlockKind.LIST_ITEM, "- " + texts[0][0 if texts[0][0] in CHOICES else bullet.end() :]
    if lines[0].formula and len(lines) == 1 and not (bullet and lines[0].text[0] != "−"):
        kind, texts[0] = BlockKind.FORMULA, lines[0].text
    elif NUMBERED.match(texts[0]):
        kind = BlockKind.LIST_ITEM
    text, start, page = joiner.join(texts), 0, lines[0].page
    for index, (before, line) in enumerate(pairwise(lines), 1):
        if line.page == before.page:
            continue
        found = _NEXT_SENTENCE.search(text, max(start, len(joiner.join(texts[:index])) - 2))
        if found:
            yield Block(kind, text[start : found.end()].strip(), Locator(page=page))
            kind, start, page = BlockKind.PARAGRAPH, found.end(), line.page
    yield Block(kind, text[start:].strip(), Locator(page=page))


def _is_next_line(last: Block, before: Paragraph, block: Block, lines: Paragraph, spacing: Spacing) -> bool:
    """Whether a paragraph is only the next line of the block before it, as in an address."""
    line = lines[0]
    if last.locator != block.locator or not spacing.is_close(before[-1], line) or len(last.text) > 1500:
        return False
    if last.kind is BlockKind.FORMULA or block.kind is not BlockKind.PARAGRAPH:
        return last.kind is block.kind is BlockKind.FORMULA
    if last.kind is BlockKind.LIST_ITEM:
        return line.x0 > before[0].x0 + line.size / 2 and abs(line.x0 - before[0].indent) < 3
    if last.kind is not BlockKind.PARAGRAPH or len(before) > 1:
        return False
    return len(lines) == 1 or not (line.opens_marked or line.x0 > before[0].x0 + line.size / 2)


def _code_blocks(lines: list[Line]) -> Iterator[Block]:
    for (page, _), group in groupby(lines, key=lambda line: (line.page, line.region)):
        run = list(group)
        longest = max(run, key=lambda line: len(line.text))
        width = max((longest.x1 - longest.x0) / len(longest.text), 1)
        left = min(line.x0 for line in run)
        steps = [line.base - before.base for before, line in pairwise(run)]
        pitch = min([*steps, 1.5 * longest.size])
        gaps = ["", *("\n" * (step > 1.6 * pitch) for step in steps)]
        indented = [" " * min(round((line.x0 - left) / width), 120) + line.text for line in run]
        yield Block(BlockKind.CODE, "\n".join(map(add, gaps, indented)), Locator(page=page))
