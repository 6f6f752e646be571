"""Gives each entry of an FAQ its question as a heading, whatever the format, so that it is cut like a section."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ragcore.values.documents import CELL_SEPARATOR, Block, BlockKind, Document

LEVEL = 10  # below any heading of the file's own
_FAQ = re.compile(r"\bFAQs?\b|frequently asked|common questions|\bQ ?& ?A\b|questions (?:and|&) answers", re.IGNORECASE)
_QUESTION_LABEL = r"(?:- )?(?:Q|Question) ?\d* ?[:.)]\s"
_LABELLED = re.compile(rf"({_QUESTION_LABEL}.{{3,300}}?)\s+(?:- )?((?:A|Answer) ?\d*:\s.*)", re.DOTALL)
_ALONE = re.compile(r"([^\n]{5,200}[?？؟])()")
_LEADING = re.compile(r"((?:\d+\. )?[^\n.?？؟]{5,200}[?？؟]|[^\n]{5,200}[?？؟](?=\n)):?\s*(\S.*)", re.DOTALL)
_PROSE = (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM)


def is_entry(headings: Sequence[str]) -> bool:
    """Whether the section under these headings, the outermost first, is an entry."""
    return bool(headings) and (_asks(headings[-1]) or any(map(_FAQ.search, headings[:-1])))


def with_question_headings(document: Document) -> list[Block]:
    sections: list[list[Block]] = [[]]
    for block in _cut_at_labels(document.blocks):
        sections += [[]] if block.kind is BlockKind.HEADING else []
        sections[-1].append(block)
    blocks: list[Block] = []
    path: list[Block] = []
    for section in filter(None, sections):
        if section[0].kind is BlockKind.HEADING:
            path = [*(heading for heading in path if heading.level < section[0].level), section[0]]
        if path and _asks(path[-1].text):  # it is one entry already
            blocks += section
        else:
            blocks += _entries(section, any(_FAQ.search(text) for text in (document.title, *(h.text for h in path))))
    return blocks


def _asks(heading: str) -> bool:
    return heading.endswith(("?", "？", "؟")) or bool(re.match(_QUESTION_LABEL, heading))


def _cut_at_labels(blocks: Iterable[Block]) -> Iterator[Block]:
    """Entries may follow each other with no blank line between."""
    for block in blocks:
        texts = re.split(rf"\n(?={_QUESTION_LABEL})", block.text) if block.kind in _PROSE else [block.text]
        yield from (replace(block, text=text) for text in texts)


def _entries(section: list[Block], is_faq: bool) -> Iterator[Block]:
    pairs = list(zip(section, [*section[1:], None], strict=True))
    asked = [_asked(block, following, is_faq) for block, following in pairs]
    # Prose asks a question now and then, most often at the start of a paragraph. An FAQ does little else.
    alone = sum(not parts[1] for parts in asked if parts)
    # A question that is followed by another is rhetorical.
    count = sum(not re.match(r"[^.!。]*[?？؟]", parts[1]) for parts in asked if parts)
    is_faq = is_faq or alone >= max(2, len(section) / 4) or count >= max(3, 0.6 * len(section))
    awaits_answer = False
    for (block, following), unlabelled in zip(pairs, asked, strict=True):
        parts = _labelled(block, following) or (unlabelled if is_faq and not awaits_answer else None)
        if parts:
            yield Block(BlockKind.HEADING, " ".join(parts[0].removeprefix("- ").split()), block.locator, LEVEL)
            block = Block(BlockKind.PARAGRAPH, parts[1], block.locator)
        if block.text:
            yield replace(block, text=re.sub(r"^A ?\d*:\s+", "", block.text)) if parts or awaits_answer else block
        awaits_answer = not block.text


def _labelled(block: Block, following: Block | None) -> tuple[str, str] | None:
    """The question and what the block holds of its answer, by "Q:" and "A:" or by the names of the columns."""
    if block.kind is BlockKind.TABLE_ROW:
        names, cells = block.columns.split(CELL_SEPARATOR), block.text.split(CELL_SEPARATOR)
        roles = [re.sub(r"^(q)uestions?$|^(a)nswers?$", r"\1\2", name.lower()) for name in names]
        if "q" in roles and "a" in roles and max(roles.index("q"), roles.index("a")) < len(cells) <= len(names):
            question, answer = cells[roles.index("q")], cells[roles.index("a")]
            rest = zip(names, roles, cells, strict=False)
            others = [
                f"{name}: {cell}" if name else cell for name, role, cell in rest if cell and role not in ("q", "a")
            ]
            return (question, "\n".join([answer, *others])) if answer and " " in question else None
    elif block.kind in _PROSE and re.match(_QUESTION_LABEL, block.text):
        if whole := _LABELLED.fullmatch(block.text):
            return whole[1], whole[2]
        if following and _LABELLED.fullmatch(f"{block.text}\n{following.text}"):
            return block.text, ""
    return None


def _asked(block: Block, following: Block | None, is_faq: bool) -> tuple[str, str] | None:
    """The same for a block that is a question or opens with one. Elsewhere, a list of questions is an exercise."""
    if block.kind not in (_PROSE if is_faq else _PROSE[:1]) or block.locator.seconds is not None:
        return None
    if _ALONE.fullmatch(block.text):
        return (block.text, "") if following and not _ALONE.fullmatch(following.text) else None
    leading = _LEADING.fullmatch(block.text)
    return (leading[1], leading[2]) if leading else None
