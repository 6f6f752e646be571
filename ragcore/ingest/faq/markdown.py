"""Finds an FAQ's entries in Markdown: one in a file with `question:` in its front matter, else one a question.

The text is read as a material's is, so what its site hides from students stays out of the answers.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import yaml

from ragcore.errors import InvalidInput
from ragcore.evaluation.records import column_name
from ragcore.index.faq_entries import with_question_headings
from ragcore.values.documents import Block, BlockKind, Document

Placed = tuple[str, Any]  # where an entry stands in its file, and its fields or what is wrong with it

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:(?:#.*)?\n)*[\w -]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_QUESTION_LABEL = re.compile(r"^(?:(?:Q|Question) ?\d*[:.)]|\d+[.)]) +")
_ANSWER_LABEL = re.compile(r"^(?:A|Answer): +")
_ASKS = re.compile(r"[?？؟](?:\W*$| )")


@dataclass
class _Section:
    level: int
    heading: str
    blocks: list[Block] = field(default_factory=list)

    @property
    def asks(self) -> bool:
        return bool(_ASKS.search(self.heading))


def markdown_records(text: str, parse: Callable[[str], Document], among_others: bool) -> tuple[list[Placed], list[str]]:
    """And notes for staff. Among other files, one that asks nothing is taken for an index or a README."""
    given, body = _front_matter(text)
    fields = {column_name(name): value for name, value in given.items()}
    if fields.get("draft") in ("true", "yes") or fields.get("published") in ("false", "no"):
        return [], ["It is marked as a draft, and was left out."]
    is_answered = "question" in fields and fields.get("answer")
    page = Document(()) if is_answered or not body.strip() else parse(_for_the_parser(given) + body)
    notes = [*page.warnings, *(f"Left out: {part}." for part in page.withheld)]
    if "question" in fields:
        return [("the front matter", fields | {"answer": fields.get("answer") or _plain(page.blocks)})], notes
    sections = _best_sections(page if among_others else replace(page, title="FAQ"))
    if (among_others or len(sections) < 2) and not any(section.asks for section in sections):
        return [], ["It has no 'question:' in its front matter and no line that asks one, and was left out."]
    rows, guesses = _entries(sections)
    return rows, notes + guesses


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (front := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        given = yaml.load(front[1], yaml.BaseLoader)  # every value stays text: "answer: No" is not False
    except (yaml.YAMLError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InvalidInput('The front matter is not valid YAML. Put a value that holds a colon in "…".')
    return given, text[front.end() :]


def _for_the_parser(front_matter: dict[str, Any]) -> str:
    """Its settings may hide code or fill in values. The question would become a heading of the answer."""
    kept = {name: value for name, value in front_matter.items() if re.fullmatch(r"(?!question$)[\w-]+", name)}
    return f"---\n{yaml.safe_dump(kept, allow_unicode=True)}---\n" if kept else ""


def _best_sections(page: Document) -> list[_Section]:
    """By the page's own headings, unless more questions stand in its text: in bold, after "Q:" or in a table."""
    own, found = _sections(page.blocks), _sections(with_question_headings(page))
    return found if sum(one.asks for one in found) > sum(bool(one.blocks) for one in own) else own


def _sections(blocks: Iterable[Block]) -> list[_Section]:
    """A heading below a question is part of its answer, unless it asks one too."""
    sections: list[_Section] = []
    for block in blocks:
        if block.kind is BlockKind.HEADING:
            new = _Section(block.level, _QUESTION_LABEL.sub("", block.text))
            if not sections or new.asks or not sections[-1].asks or new.level <= sections[-1].level:
                sections.append(new)
                continue
        if sections:
            sections[-1].blocks.append(block)
    return sections


def _entries(sections: Sequence[_Section]) -> tuple[list[Placed], list[str]]:
    rows: list[Placed] = []
    notes = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        answer, where = _ANSWER_LABEL.sub("", _plain(section.blocks)), f"“{section.heading}”"
        if following and following.level > section.level and not (section.asks and answer):
            if answer:
                notes.append(f"{where} heads other entries, so the text below it was left out.")
            continue
        if not section.asks:
            notes.append(f"{where} was taken as a question, though it has no question mark.")
        rows.append((where, {"question": section.heading, "answer": answer}))
    return rows, notes


def _plain(blocks: Iterable[Block]) -> str:
    """An answer is plain text, in which only code, formulas and lists are marked."""
    fenced = (replace(one, text=f"```\n{one.text}\n```") if one.kind is BlockKind.CODE else one for one in blocks)
    return Document(tuple(fenced)).text
