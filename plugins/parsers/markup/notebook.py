"""Reads Jupyter notebooks. Outputs are left out: they can give a solution away."""

import json
import re
from dataclasses import replace
from typing import Any

from plugins.parsers.findings import Damaged, Findings
from plugins.parsers.markup.markdown import read_markdown
from plugins.parsers.markup.markdown_pruning import option_lines, shown_by_options
from plugins.parsers.markup.staff_marks import SOLUTION_WORDS, marked_as
from ragcore import Block, BlockKind, Document, Locator, SourceFile, decode_text

WORD = f"(?:{'|'.join(SOLUTION_WORDS)})"
HIDING_TAG = re.compile(r"(hide|remove)([-_ ](cell|input|source))?|hidden|private", re.IGNORECASE)
# The regions of nbgrader and Otter. Otter's can span cells.
REGION = re.compile(rf"\W*(BEGIN|END) ({WORD}|HIDDEN TESTS?|MARK SCHEME|TESTS)\b", re.IGNORECASE)
SOLUTION_LINE = re.compile(r"#\s*SOLUTION\b")
SOLUTION_CELL = re.compile(rf"\s*(?:(?i:#+\s*(?:@title\s+)?{WORD}\W*(?:\n|$))|\*\*SOLUTION\b|#\s*HIDDEN\b)")


def read(source: SourceFile) -> Document:
    content, warnings = decode_text(source.path.read_bytes(), source.language)
    cells, findings = _cells(content), Findings(warnings)
    texts = ["".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n") for cell in cells]
    blocks: list[Block] = []
    title, open_regions = "", set[str]()
    for number, (cell, text) in enumerate(zip(cells, texts, strict=True), 1):
        shown = _without_solutions(text, open_regions)
        if cell["cell_type"] != "raw" and open_regions and not _is_closed_later(open_regions, texts[number:]):
            open_regions.clear()
        if reason := _reason_to_withhold(cell, text, source.include_notes):
            findings.withhold(f"cell {number} ({reason})")
            continue
        if shown != text:
            findings.withhold(f"{'part of ' if shown.strip() else ''}cell {number} (solution)")
        if cell.get("outputs"):
            findings.withhold("cell outputs")
        if cell["cell_type"] == "code":
            found = [Block(BlockKind.CODE, shown.strip("\n").rstrip())]
        else:
            page = read_markdown("#" * cell["level"] + " " + shown if "level" in cell else shown, Findings())
            for warning in page.warnings:
                findings.warn(warning)
            findings.withhold(*(f"{name} in cell {number}" for name in page.withheld))
            found, title = list(page.blocks), title or page.title
        blocks += [replace(block, locator=Locator(cell=number)) for block in found]
    return findings.document(blocks, title)


def _cells(content: str) -> list[dict[str, Any]]:
    try:
        notebook = json.loads(content, strict=False)
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
        return [cell for sheet in sheets for cell in sheet["cells"] if cell["cell_type"]]
    except (ValueError, LookupError, TypeError) as error:
        raise Damaged(error) from error


def _reason_to_withhold(cell: dict[str, Any], text: str, include_notes: bool) -> str:
    metadata = cell.get("metadata") or {}
    tags = [str(tag) for tag in metadata.get("tags") or ()]
    # nbgrader hands out the rest of a solution cell that marks its regions.
    graded = (metadata.get("nbgrader") or {}).get("solution") and not any(map(REGION.match, text.split("\n")))
    exercise = any(metadata.get(key) and not metadata.get(f"{key}_first") for key in ("solution", "solution2"))
    announced = SOLUTION_CELL.match(text) and (cell["cell_type"] == "code" or text.lstrip().startswith("*"))
    if graded or exercise or announced or any(map(marked_as, tags)):
        return "solution"
    collapsed = (metadata.get("jupyter") or {}).get("source_hidden") or metadata.get("hide_input")
    shown = cell["cell_type"] != "code" or all(shown_by_options(option_lines(text)).values())
    if collapsed or not shown or any(map(HIDING_TAG.fullmatch, tags)):
        return "hidden"
    if (metadata.get("slideshow") or {}).get("slide_type") == "notes" and not include_notes:
        return "speaker notes"
    return ""


def _without_solutions(text: str, open_regions: set[str]) -> str:
    kept = []
    for line in text.split("\n"):
        if not (mark := REGION.match(line)):
            kept += [] if open_regions or SOLUTION_LINE.search(line) else [line]
        elif mark[1].upper() == "BEGIN":
            open_regions.add(mark[2].upper())
        else:
            open_regions.discard(mark[2].upper())
    return "\n".join(kept)


def _is_closed_later(open_regions: set[str], texts: list[str]) -> bool:
    marks = (mark for text in texts for line in text.split("\n") if (mark := REGION.match(line)))
    return next((mark[1].upper() == "END" for mark in marks if mark[2].upper() in open_regions), False)
