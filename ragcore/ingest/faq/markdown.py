"""Finds an FAQ's entries in Markdown: one in a file with `question:` in its front matter, else one a heading."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode as Node

from ragcore.errors import InvalidInput
from ragcore.evaluation.records import Record, column_name

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:(?:#.*)?\n)*[\w -]+:.*\n(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FORMULA = re.compile(r"\$\$.+?\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|\\\(.+?\\\)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Any other is being talked about, as in List<String>.
_FORMATTING = re.compile(r"</?(?:a|b|i|u|p|em|strong|span|div|kbd|details|summary)(?:\s[^<>]*)?/?>")
_QUESTION_LABEL = re.compile(r"^(?:(?:Q|Question) ?\d*[:.)]|\d+[.)]) +| *\{[#.:-][^{}]*\}$")
_ANSWER_LABEL = re.compile(r"^(?:A|Answer): +")
_ASKS = re.compile(r"[?？؟](?:\W*$| )")


@dataclass
class _Section:
    line: int
    level: int
    heading: str
    blocks: list[Node] = field(default_factory=list)

    @property
    def asks(self) -> bool:
        return bool(_ASKS.search(self.heading))


def markdown_records(text: str, among_others: bool) -> tuple[list[Record], list[str]]:
    """And notes for staff. Among other files, one that asks nothing is taken for an index or a README."""
    fields, body = _front_matter(text.replace("\xa0", " "))  # after "##", a no-break space would undo the heading
    if fields.get("draft") in ("true", "yes") or fields.get("published") in ("false", "no"):
        return [], ["It is marked as a draft, and was left out."]
    blocks = Node(_PARSER.parse(body)).children
    if "question" in fields:
        return [(1, fields | {"answer": fields.get("answer") or _plain(blocks)})], []
    sections = _sections(blocks)
    if (among_others or len(sections) < 2) and not any(section.asks for section in sections):
        return [], ["It has no 'question:' in its front matter and no heading that asks one, and was left out."]
    return _entries(sections)


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    if not (front := _FRONT_MATTER.match(text)):
        return {}, text
    try:
        given = yaml.load(front[1], yaml.BaseLoader)  # every value stays text: "answer: No" is not False
    except (yaml.YAMLError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise InvalidInput('The front matter is not valid YAML. Put a value that holds a colon in "…".')
    fields = {column_name(name): value for name, value in given.items()}
    return fields, "\n" * front[0].count("\n") + text[front.end() :]  # lines keep their numbers


def _sections(blocks: Iterable[Node]) -> list[_Section]:
    """A heading below a question is part of its answer, unless it asks one too."""
    sections: list[_Section] = []
    for block in blocks:
        if block.type == "heading" and block.map:
            new = _Section(block.map[0] + 1, int(block.tag[1]), _QUESTION_LABEL.sub("", _block(block)))
            if not sections or new.asks or not sections[-1].asks or new.level <= sections[-1].level:
                sections.append(new)
                continue
        if sections:
            sections[-1].blocks.append(block)
    return sections


def _entries(sections: Sequence[_Section]) -> tuple[list[Record], list[str]]:
    rows: list[Record] = []
    notes = []
    for section, following in zip(sections, [*sections[1:], None], strict=True):
        answer, where = _ANSWER_LABEL.sub("", _plain(section.blocks)), f"Line {section.line}: “{section.heading}”"
        if following and following.level > section.level and not (section.asks and answer):
            if answer:
                notes.append(f"{where} heads other entries, so the text below it was left out.")
            continue
        if not section.asks:
            notes.append(f"{where} was taken as a question, though it has no question mark.")
        rows.append((section.line, {"question": section.heading, "answer": answer}))
    return rows, notes


def _plain(blocks: Iterable[Node], between: str = "\n\n") -> str:
    """An answer is plain text, in which only code, formulas and lists are marked."""
    return between.join(filter(None, map(_block, blocks)))


def _block(block: Node) -> str:
    match block.type:
        case "fence" | "code_block":
            return f"```\n{block.content.rstrip()}\n```"
        case "html_block":
            return _html(block.content).strip()
        case "inline":
            return "".join(map(_inline, block.children)).strip()
        case "bullet_list" | "ordered_list":
            return "\n".join(f"{item.info}{item.markup} {_plain(item.children, chr(10))}" for item in block.children)
        case "table" | "thead" | "tbody":
            return _plain(block.children, "\n")
        case "tr":
            return " | ".join(map(_block, block.children))
    return _plain(block.children)


def _inline(part: Node) -> str:
    inner = "".join(map(_inline, part.children))
    match part.type:
        case "softbreak":
            return " "
        case "hardbreak":
            return "\n"
        case "code_inline":
            return f"`{part.content}`"
        case "html_inline":
            return _html(part.content)
        case "s":  # struck out, so no longer true
            return ""
        case "link":
            address = str(part.attrs["href"]).removeprefix("mailto:")
            return inner if address in inner or address.startswith("#") else f"{inner} ({address})"
    return inner if part.children else part.content


def _html(markup: str) -> str:
    return _FORMATTING.sub("", re.sub(r"<br ?/?>", "\n", _COMMENT.sub("", markup)))


def _formula(state: StateInline, silent: bool) -> bool:
    """Its stars, underscores and backslashes are not Markdown's."""
    if found := _FORMULA.match(state.src, state.pos, state.posMax):
        if not silent:
            state.pending += found[0]
        state.pos = found.end()
    return bool(found)


_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_PARSER.inline.ruler.before("escape", "formula", _formula)
