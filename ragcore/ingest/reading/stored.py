"""The form in which a Document is kept in the database. Every version ever written must stay readable.

    {"version": 1, "title": "Syllabus", "columns": ["Part | Weight"],
     "blocks": [["heading", "Grades", {"page": 2, "level": 1}], ["table-row", "Exam | 30%", {"columns": 0}]]}

A block is its kind, its text and, if it has any, its details. A table's header line is stored once, and its rows
give its position in "columns". Keys with an empty value are left out.
"""

from collections.abc import Mapping
from typing import Any

from ragcore.errors import InvalidInput
from ragcore.values.documents import Block, BlockKind, Document, Locator

VERSION = 1


def document_to_json(document: Document) -> dict[str, Any]:
    columns: dict[str, int] = {}
    blocks = []
    for block in document.blocks:
        details = block.locator.as_dict()
        if block.level:
            details["level"] = block.level
        if block.columns:
            details["columns"] = columns.setdefault(block.columns, len(columns))
        blocks.append([block.kind.value, block.text, details] if details else [block.kind.value, block.text])
    optional = {
        "title": document.title,
        "warnings": list(document.warnings),
        "withheld": list(document.withheld),
        "unclear": [place.as_dict() for place in document.unclear],
        "columns": list(columns),
    }
    return {"version": VERSION, **{key: value for key, value in optional.items() if value}, "blocks": blocks}


def document_from_json(data: Mapping[str, Any]) -> Document:
    if data.get("version") != VERSION:
        raise InvalidInput(
            f"The stored text has format {data.get('version')}, and this askcourse reads format {VERSION}. "
            "Upgrade askcourse, or upload the file again."
        )
    columns = data.get("columns", [])
    return Document(
        blocks=tuple(_block(columns, *block) for block in data["blocks"]),
        title=data.get("title", ""),
        warnings=tuple(data.get("warnings", ())),
        withheld=tuple(data.get("withheld", ())),
        unclear=tuple(Locator(**place) for place in data.get("unclear", ())),
    )


def _block(columns: list[str], kind: str, text: str, details: Mapping[str, Any] | None = None) -> Block:
    places = dict(details or {})
    level = places.pop("level", 0)
    header = columns[places.pop("columns")] if "columns" in places else ""
    return Block(BlockKind(kind), text, Locator(**places), level, header)
