"""Finds the structure of plain text, and reads source code."""

import re
import textwrap
from collections.abc import Iterator

from plugins.parsers.captions import transcript_blocks
from plugins.parsers.prose import (
    ADDRESS,
    BULLET,
    FULL_LINE,
    LABEL,
    PART,
    SENTENCE_END,
    could_be_heading,
    rejoin_sentences,
    runs_on,
)
from plugins.parsers.tables import is_header, table_blocks
from plugins.parsers.typography import UNSPACED, joint, one_line
from ragcore import Block, BlockKind, Document, SourceFile, decode_text

NUMBER = re.compile(r"\s*(?:\d{1,3}[.)]|[a-z][.)]|[A-Z]\)|\((?:\d{1,2}|[a-z]|[ivx]+)\)|[ivx]{2,4}[.)])(?:\s+|$)")
RULE = re.compile(r"\s*([-=_*~#—–─═])(?: ?\1){2,}\s*$")
GRID_LINE = re.compile(r"[\s|+:]*[-=]{2}[-=\s|+:]*$")
LEADER = re.compile(r" ?\.(?: ?\.){5,} ?")
CODE_SIGN = re.compile(r"[{};]$|\w\(.*\)|\s[-+=]?=\s|^\s*(?:>>>|\$ |#|//|(?:else|try):|(?:return|import)\b)")
LETTER_BULLET = re.compile(r"(?m)((?:^|[.:?!])[ \t]*\n[ \t]*)o(?=[ \t]+[A-Z])")  # Word's second level, as text
DEFINITION = re.compile(r"(?:def \w+\(.*|class \w+.*|for \w.* in .*|(?:if|while) .*[=<>(].*):$|.*\) ?\{$")


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    blocks = transcript_blocks(text, source.name) or rejoin_sentences(Lines(text).blocks())
    return Document(tuple(blocks), warnings=warnings)


def read_code(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    # One block for each top-level piece, so that a function stays whole.
    pieces = re.split(r"\n(?:[ \t]*\n)+(?=[^\s})\]])", text)
    blocks = (Block(BlockKind.CODE, piece.strip("\n").rstrip()) for piece in pieces if piece.strip())
    return Document(tuple(blocks), warnings=warnings)


class Lines:
    """Each `_take_...` method returns the blocks that start at the current line and moves past them, or None."""

    def __init__(self, text: str) -> None:
        self.lines = [line.rstrip() for line in re.split("[\n\f\v]", LETTER_BULLET.sub(r"\1•", text))]
        self.at = 0
        self.has_text = False
        self.width = _wrap_width(self.lines)

    def line(self, offset: int = 0) -> str:
        return self.lines[self.at + offset] if 0 <= self.at + offset < len(self.lines) else ""

    def blocks(self) -> Iterator[Block]:
        while self.at < len(self.lines):
            if not self.line() or RULE.match(self.line()) or GRID_LINE.match(self.line()):
                self.at += 1
            else:
                yield from self._take_verbatim() or self._take_table() or self._take_heading() or self._take_prose()
                self.has_text = True

    def _take_verbatim(self) -> list[Block] | None:
        opening = self.line().strip()
        if opening == "$$" or opening.startswith("```"):
            ends = (end for end in range(self.at + 1, len(self.lines)) if self.lines[end].strip() == opening[:3])
            if end := next(ends, 0):
                lines, self.at = self.lines[self.at : end + 1], end + 1
                if opening == "$$":
                    return [Block(BlockKind.FORMULA, "\n".join(lines))]
                return [Block(BlockKind.CODE, "\n".join(lines[1:-1]) or opening)]
        indented = ("  ", "\t")
        if not (DEFINITION.match(opening) or (self.line().startswith(indented) and not self.line(-1))):
            return None
        if _marker(opening) or opening.endswith("."):
            return None
        # Paragraph by paragraph, since prose can be indented too.
        size = end = signs = filled = 0
        while not end or self.line(end).startswith(indented):
            start, end = end, end + 1
            while self.line(end).startswith(indented) or self.line(end) == "}":
                end += 1
            found = sum(_is_code(self.line(offset)) for offset in range(start, end))
            signs, filled = signs + found, filled + end - start
            if signs < 0.6 * filled or (not found and self.line(end - 1).endswith(".")):
                break
            size, end = end, end + (not self.line(end))
        if not size:
            return None
        lines = [self.line(offset) for offset in range(size)]
        self.at += size
        return [Block(BlockKind.CODE, textwrap.dedent("\n".join(lines)))]

    def _take_table(self) -> list[Block] | None:
        lines: list[str] = []
        size = 0
        while line := self.line(size):
            if _cells(line) and not GRID_LINE.match(line):
                lines.append(line)
            elif len(lines) > 1 and "  " in line.strip() and _cells(self.line(size + 1)) and not _marker(line):
                lines[-1] += "" if GRID_LINE.match(line) else f" {line.strip()}"  # a row that a page break cut in two
            elif not GRID_LINE.match(line):
                break
            size += 1
        rows = list(map(_cells, lines))
        if len(rows) < 2:
            return None
        ruled = GRID_LINE.match(self.line(1)) and size > 2 and not (len(rows) > 2 and GRID_LINE.match(self.line(3)))
        spaced = "\t" not in self.line() and "|" not in self.line()
        self.at += size
        width = max(map(len, rows))
        if spaced:  # two spaces after a full stop do end a cell, if that makes the row complete
            cut = [re.split(" {2,}", line.strip()) for line in lines]
            rows = [full if len(full) == width else row for row, full in zip(rows, cut, strict=True)]
        if not spaced or len(set(map(len, rows))) == 1:
            return table_blocks(rows, 1 if ruled else None)
        if aligned := _aligned_cells(lines):
            return table_blocks(aligned, 1 if ruled else None)
        # Spaces do not show which cell is empty, so only a full row can be given the column names.
        if len(rows[0]) == width - 1 and (lines[0][0] == " " or len(rows[1]) == width):  # the corner is empty
            rows[0].insert(0, "")
        named = len(rows[0]) == width and is_header(rows[0], [row for row in rows if len(row) == width])
        body = [row for row in rows if not named or row != rows[0]]
        return [Block.table_row(row, rows[0] if named and len(row) == width else ()) for row in body]

    def _take_heading(self) -> list[Block] | None:
        text, level = one_line(self.line()), 0
        apart = not self.line(-1) or RULE.match(self.line(-1))
        if apart and (hashes := re.match(r"(#{1,6}) +(\S.*)", self.line())):
            text, level = one_line(hashes[2]), len(hashes[1])
        elif apart and len(text) < 100 and RULE.match(self.line(1)) and not text.endswith("."):
            level = 1 if "=" in self.line(1) else 2
        elif (apart or self._starts_afresh(text)) and self._looks_like_heading(text):
            level = 2 if self.has_text else 1
        if not level:
            return None
        self.at += 1
        return [Block(BlockKind.HEADING, text, level=level)]

    def _starts_afresh(self, text: str) -> bool:
        """With no blank line above it: after a sentence or a page number, or plainly the opening of a section."""
        opens_section = text.isupper() and (len(self.line(1)) > FULL_LINE or _marker(self.line(1)))
        return bool(re.search(r"[.!?>。][\"”)]?$|^\s*\d+$", self.line(-1)) or opens_section or PART.match(text))

    def _looks_like_heading(self, text: str) -> bool:
        following, preceding = self.line(1) or self.line(2), self.line(-1) or self.line(-2)
        if not following or not could_be_heading(text) or self._wraps(self.line(), self.line(1)):
            return False
        if number := re.match(r"\d+", text):
            goes_on = any(self.line(-offset).startswith(f"{int(number[0]) - 1}. ") for offset in range(1, 5))
            if NUMBER.match(following) or NUMBER.match(preceding) or (goes_on and self.line(-1)):
                return False
        if PART.match(text):
            return not PART.match(following) and not PART.match(preceding)
        if text.isupper() and not following.isupper():
            return True
        words = text.split()
        if any(word[0].islower() for word in words if len(word) > 4) and (len(words) > 4 or text.endswith(":")):
            return False
        opens_text = (
            len(following) > FULL_LINE or SENTENCE_END.search(following) or _marker(following) or _cells(following)
        )
        return bool(opens_text or (not preceding and not self.line(1)))

    def _take_prose(self) -> list[Block]:
        marker, previous = _marker(self.line()), self.line()
        parts = [previous[len(marker) :].strip()]
        self.at += 1
        while (line := self.line()) and not RULE.match(line):
            wraps = self._wraps(previous, line)
            # A wrapped line can begin with a number by chance: "... in room" / "12. Bring a pen."
            by_chance = wraps and not marker and not SENTENCE_END.search(previous) and not BULLET.match(line)
            if _marker(line) and not (by_chance and not re.match(r"\s*\(?[1a][.)]", line)):
                break
            hangs = marker and (not parts[-1] or line[0].isspace())
            if (not wraps and not hangs) or (_cells(line) and _cells(self.line(1))):
                break
            parts += [joint(parts[-1], line.strip()), line.strip()]
            previous = line
            self.at += 1
        text = LEADER.sub(" … ", one_line("".join(parts))).strip()
        if not marker or not text:
            return [Block(BlockKind.PARAGRAPH, text or marker.strip())]
        # Text taken out of a PDF can have a whole list on one line.
        run_in = r" -(?=[A-Z][a-z])" if marker.endswith("-") else r"(?<=[.?]) -(?=[A-Z][a-z])"
        first, *others = re.split(f"{run_in}| • " if "•" in marker else run_in, text)
        items = [f"{'-' if BULLET.match(marker) else marker.strip()} {first}", *(f"- {item}" for item in others)]
        return [Block(BlockKind.LIST_ITEM, item) for item in items]

    def _wraps(self, line: str, following: str) -> bool:
        following = following.strip()
        if not following or following == "$$" or following.startswith("```"):
            return False
        finished = SENTENCE_END.search(line)
        if following[0].islower() and not finished and len(line) > 25 and not ADDRESS.match(following):
            return True
        if runs_on(line, following) and not _marker(following):
            return True
        if LABEL.match(following) and (finished or LABEL.match(line)):
            return False
        if (finished or ADDRESS.match(line.rpartition(" ")[2])) and following.istitle() and could_be_heading(following):
            return False
        next_word = 2 if re.match(f"[{UNSPACED}]", following) else len(following.split()[0])
        return self.width > 0 and 0.92 * self.width <= _columns(line) + 1 + next_word and len(line) <= self.width + 10


def _is_code(line: str) -> bool:
    return bool(CODE_SIGN.search(line) or DEFINITION.match(line.strip()))


def _marker(line: str) -> str:
    match = BULLET.match(line) or NUMBER.match(line)
    return match[0] if match else ""


def _cells(line: str) -> list[str]:
    rest = line[len(_marker(line)) :].strip()
    if "\t" in rest and not BULLET.match(line):
        return line.split("\t")
    if " | " in line or (line.startswith("|") and line.endswith("|")):
        return line.strip().strip("|").split("|")
    # Two spaces after a full stop are a typist's habit, not a column.
    cells = re.split(r"(?<![.!?:]) {2,}| {3,}", line.strip())
    return cells if len(cells) > 1 and not _marker(line) and len(cells[0]) < 60 else []


def _aligned_cells(lines: list[str]) -> list[list[str]] | None:
    """The cells by their position, if each starts where one of the fullest row's does."""
    found = [{cell.start(): cell[0] for cell in re.finditer(r"\S+(?: \S+)*", line)} for line in lines]
    starts = max(found, key=len)
    if any(cells.keys() - starts.keys() for cells in found):
        return None
    return [[cells.get(start, "") for start in starts] for cells in found]


def _columns(line: str) -> int:
    return len(line) + len(re.findall(f"[{UNSPACED}]", line))


def _wrap_width(lines: list[str]) -> int:
    """The width at which the text was wrapped, or 0 if each line is a paragraph."""
    prose = [(line, following) for line, following in zip(lines, [*lines[1:], ""], strict=True) if not _cells(line)]
    lengths = sorted(_columns(line) for line, _ in prose if " " in line.strip() or _columns(line) > len(line))
    width = lengths[int(0.97 * len(lengths))] if lengths else 0
    full = [(line, following) for line, following in prose if _columns(line) > 0.8 * width and following]
    unfinished = [following.strip() for line, following in full if not SENTENCE_END.search(line)]
    carried_over = sum(following[0].isalpha() and not following[0].isupper() for following in unfinished)
    return width if 30 <= width <= 135 and carried_over >= max(1, 0.25 * len(full)) else 0
