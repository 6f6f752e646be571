"""Has anydoc convert a pruned file, and shapes the result as Word's reader would."""

import re
from collections.abc import Iterable, Iterator

import anydoc

from plugins.parsers.findings import Damaged
from plugins.parsers.office.drawings import join_code, settle_boxes
from plugins.parsers.prose import could_be_heading, item_or_paragraph, rejoin_sentences
from plugins.parsers.tables import table_blocks
from plugins.parsers.typography import MONOSPACED, bullet, numeral, one_line, superscript, tidy
from ragcore import Block, BlockKind, ParseError

# What anydoc does not keep passes through it between a pair of these, which Unicode reserves for a program's own use.
RAISED, MARKER, CODE, EMPHASIS = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def marks(font: str, usual_font: str, raised: bool, emphasised: bool) -> str:
    """Those for either side of a run. Where Courier is the document's own font, it does not mark code."""
    is_code = bool(MONOSPACED.search(font) and not MONOSPACED.search(usual_font))
    return RAISED * raised + EMPHASIS * emphasised + CODE * is_code


class Conversion:
    def __init__(self, data: bytes, kind: "anydoc.Format") -> None:
        try:
            self.document = anydoc.to_document(data, kind)
        except anydoc.ResourceLimitError as error:
            raise ParseError("This file is too large or too deeply nested. Split it, or upload a PDF.") from error
        except anydoc.ConvertError as error:
            raise Damaged(error) from error
        self._notes = {note.id: (number, note) for number, note in enumerate(self.document.notes, 1)}
        self._level = 0  # of the last heading that is marked as one

    def read(self, nodes: Iterable[anydoc.Block]) -> list[Block]:
        return settle_boxes(rejoin_sentences(join_code(list(self._blocks(nodes)))))

    def _blocks(self, nodes: Iterable[anydoc.Block], marker: str = "") -> Iterator[Block]:
        for node in nodes:
            if node.list:
                for number, item in enumerate(node.list.items, node.list.start):
                    plain = f"{numeral(number, NUMERALS.get(node.list.marker, '1'))}." * (node.list.marker != "bullet")
                    yield from self._blocks(item.blocks, item.marker_label or plain or "-")
            elif node.table:
                yield from self._table(node.table)
            elif node.kind == "math":
                yield Block(BlockKind.FORMULA, "$$" + re.sub(f"[{RAISED}-{EMPHASIS}]", "", node.text or "") + "$$")
            else:
                yield from self._paragraph(node, marker)
            marker = ""

    def _paragraph(self, node: anydoc.Block, marker: str) -> Iterator[Block]:
        notes: list[Block] = []
        written = "".join(self._inline(inline, notes) for inline in node.content or ())
        is_code, is_emphasised = _is_all(CODE, written), _is_all(EMPHASIS, written)
        written = written.replace(CODE, "").replace(EMPHASIS, "").replace(RAISED * 2, "")
        written = re.sub(f"{RAISED}([^{RAISED}]*){RAISED}", lambda raised: superscript(raised[1]), written)
        marker = one_line("".join(written.split(MARKER)[1:2])) or marker
        text = tidy("".join(written.split(MARKER)[::2]))
        if marker and not re.match(r"\d|[\w(\[].", marker):
            marker = bullet(marker[0], "Wingdings" if marker >= "\uf000" else "")
        if node.level and text and marker != "-":
            self._level = node.level
            yield Block(BlockKind.HEADING, one_line(f"{marker} {text}"), level=node.level)
        elif marker and text:
            yield Block(BlockKind.LIST_ITEM, f"{marker} {text}")
        elif is_code and not marker:
            yield Block(BlockKind.CODE, written.rstrip())
        elif could_be_heading(text) and is_emphasised:
            yield Block(BlockKind.HEADING, text, level=self._level + 1)
        elif text := text or marker.strip("-."):  # a column can number itself
            yield item_or_paragraph(text)
        yield from notes

    def _inline(self, inline: anydoc.Inline, notes: list[Block]) -> str:
        if inline.note_id in self._notes:
            number, note = self._notes.pop(inline.note_id)
            notes.append(Block(BlockKind.PARAGRAPH, f"[{number}] {self._text(note.blocks)}"))
            return f"[{number}]"
        return {"line_break": "\n", "math": f"${inline.text}$"}.get(inline.kind, inline.text or "")

    def _text(self, nodes: list[anydoc.Block]) -> str:
        return one_line(" ".join(block.text for block in self._blocks(nodes)))

    def rows(self, table: anydoc.Table) -> Iterator[tuple[list[str], bool]]:
        """Each row's texts, and whether it stands out. A cell merged downwards belongs to each of its rows."""
        above: dict[int, str] = {}
        for row in table.grid:
            above = {
                at: self._text(slot.cell.blocks) if slot.cell else above.get(at, "") * (slot.origin_col == at)
                for at, slot in enumerate(row)
            }
            runs = (run for slot in row if slot.cell for node in slot.cell.blocks for run in node.content or ())
            yield list(above.values()), _is_all(EMPHASIS, "".join(run.text or "" for run in runs))

    def _table(self, table: anydoc.Table) -> list[Block]:
        cells = [[slot.cell for slot in row if slot.cell] for row in table.grid]
        nodes = [node for row in cells for cell in row for node in cell.blocks]
        if all(len(row) < 2 for row in cells) or any(node.table for node in nodes):  # it only lays out the page
            return list(self._blocks(nodes))
        rows = list(self.rows(table))
        emphasised = [bold or len(row) == 1 for (_, bold), row in zip(rows, cells, strict=True)]
        # One header row may be only anydoc's guess.
        marked = table.header_rows if table.header_rows > 1 else None
        return table_blocks([texts for texts, _ in rows], marked, emphasised=emphasised)


def _is_all(mark: str, text: str) -> bool:
    return mark in text and not re.search(f"[^\\s{RAISED}-{EMPHASIS}]", "".join(text.split(mark)[::2]))
