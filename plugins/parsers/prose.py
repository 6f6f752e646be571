"""What the wording of a line says about its role, where the file itself marks nothing."""

import re
from collections.abc import Iterable
from dataclasses import replace

from plugins.parsers.typography import bullet, joint
from ragcore import Block, BlockKind

BULLET = re.compile(r"\s*(?:[•◦▪■●○‣·\uf0b7\uf0a7]\s*|[-*+–](?:\s+|$)|-(?=[A-Z][a-z]))")
LABEL = re.compile(r"[A-Z][^:.,]{0,30}:\s")
PART = re.compile(r"(?:section|chapter|part|unit|module|week|lecture|lesson)\s+[\dIVX]+\b", re.IGNORECASE)
SENTENCE_END = re.compile(r"[.!?:。！？।][\"'”’)]*$")
ADDRESS = re.compile(r"\S*(://|@|www\.)")
DANGLING = re.compile(r"(?:,| (?:a|an|and|are|at|by|for|from|is|of|or|the|to|with|your|(?:Dr|Mrs?|Ms|Prof)\.))$")
FULL_LINE = 60  # a shorter line was ended on purpose


def could_be_heading(text: str) -> bool:
    """In doubt it is a paragraph: a fact that is taken for a heading could not be quoted."""
    name = re.sub(r"^\d{1,2}(\.\d{1,2})*\.? ", "", text)
    if len(text) > 70 or not name[:1].isalpha() or name[0].islower() or re.search(r"[.;!！।]$|[@=<|。\n]|://", text):
        return False
    states_a_fact = r"[:：]\s*\S|,|\d\d|\d ?[a-z%]|\b(?i:is|are|was|will|must|no|not)\b(?!.*\?)"
    return bool(PART.match(text)) or (len(name.split()) <= 8 and not re.search(states_a_fact, name))


def item_or_paragraph(text: str) -> Block:
    """A bullet may be typed, rather than set as a list's."""
    if (typed := BULLET.match(text)) and text[typed.end() :]:
        return Block(BlockKind.LIST_ITEM, f"{bullet(typed[0].strip(), '')} {text[typed.end() :]}")
    return Block(BlockKind.PARAGRAPH, text)


def runs_on(line: str, following: str) -> bool:
    """Whether a sentence that the line leaves unfinished goes on in the following one."""
    end = line[-200:]
    if len(line) < FULL_LINE or not following or LABEL.match(following):
        return False
    if DANGLING.search(end) or (re.search(r"\([^()]*$", end) and re.match(r"[^()]{0,80}\)", following)):
        return True
    if SENTENCE_END.search(end) or ADDRESS.match(end.rpartition(" ")[2]):
        return False
    last_word = re.fullmatch(r"[^\W\d]+\.", following)
    in_lower_case = re.match(r"\(?[^\W\d]+(?:[-\s.,;?!)’'(]|$)", following) and following.split()[0].islower()
    return bool(last_word or (in_lower_case and not ADDRESS.match(following)))


def rejoin_sentences(blocks: Iterable[Block]) -> list[Block]:
    """Files converted from PDF start a new paragraph in mid-sentence, wherever a page or a line ended."""
    groups: list[list[Block]] = []
    for block in blocks:
        last = groups[-1][-1] if groups else None
        open_ended = last and last.kind in (BlockKind.PARAGRAPH, BlockKind.LIST_ITEM)
        if last and open_ended and block.kind is BlockKind.PARAGRAPH and runs_on(last.text, block.text):
            groups[-1].append(replace(block, text=joint(last.text, block.text) + block.text))
        else:
            groups.append([block])
    return [replace(group[0], text="".join(block.text for block in group)) for group in groups]
