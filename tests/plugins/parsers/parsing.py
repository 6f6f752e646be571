"""Reads a file as the product does, and shows the result in a form that is easy to compare."""

import tempfile
from pathlib import Path

from plugins.parsers import register_parsers
from ragcore import BlockKind, SourceFile
from ragcore.ingest.reading import read_document

PARSERS = [parser() for parser in register_parsers()]
PREFIXES = {BlockKind.CODE: "code: ", BlockKind.FORMULA: "formula: ", BlockKind.TABLE_ROW: "row: "}


def read(name, content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(SourceFile(path, name, **options), PARSERS)


def outline(document):
    """Each block's text after its kind: "## Exams", "row: Midterm | 30%", "code: x = 1"."""
    return [
        ("#" * block.level + " " if block.kind is BlockKind.HEADING else PREFIXES.get(block.kind, "")) + block.text
        for block in document.blocks
    ]


def rows(document):
    return [(block.columns, block.text) for block in document.blocks if block.kind is BlockKind.TABLE_ROW]
