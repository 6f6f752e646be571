"""Removes from Markdown what Pandoc, Quarto and knitr would not show, or what is marked for staff."""

import re
from collections.abc import Sequence

from markdown_it.token import Token

from plugins.parsers.markup.html_pruning import HIDDEN
from plugins.parsers.markup.staff_marks import CONDITIONAL, SOLUTIONS, marked_as

HIDDEN_CODE, NOTES = "hidden code", "speaker notes"
CLASSES = {"notes": NOTES, "hidden": HIDDEN, "content-hidden": HIDDEN, "comment": "comments"}
CONDITION = re.compile(r"\b(?:when|unless)-(?!format\b)\w+\s*=")
CHUNK = re.compile(r"\{[a-zA-Z].*\}")
# echo=FALSE in a chunk's header or in opts_chunk$set(); "#| echo: false" in its body; the same in the front matter.
SHOW_OPTION = re.compile(r"""(?<![\w.-])(echo|include)\s*[=:]\s*["']?([^\s,)}"']*)""")
OPTION_LINE = re.compile(r"^(?:#|//|--|%%) ?\|.*|^:tags:.*", re.MULTILINE)
DEFAULTS = re.compile(r"opts_chunk\$set\((?:[^()]|\([^()]*\))*")
SPAN_END = re.compile(r"\]\{([^{}]*)\}")
# R Markdown's way to hide prose: `r if (!key) "<!--"` ... `r if (!key) "-->"`
COMMENTED_BY_CODE = re.compile(
    r"`r [^`]*(?:<!--|begin\{comment\})[^`]*`.*?(?:`r [^`]*(?:-->|end\{comment\})[^`]*`|\Z)", re.DOTALL
)


def shown_by_options(options: str) -> dict[str, bool]:
    """Only a plain "true" shows a chunk: a variable may be the switch for solutions."""
    return {name: value.lower() in ("true", "t", "fenced") for name, value in SHOW_OPTION.findall(options)}


def option_lines(code: str) -> str:
    return "\n".join(OPTION_LINE.findall(code))


class Pruner:
    def __init__(self, front_matter: str, include_notes: bool) -> None:
        self.withheld: list[str] = []
        self._defaults = shown_by_options(front_matter)
        self._include_notes = include_notes

    def prune_text(self, text: str) -> str:
        text, count = COMMENTED_BY_CODE.subn("", text)
        self._note(CONDITIONAL if count else "")
        return text

    def prune(self, tokens: Sequence[Token]) -> list[Token]:
        kept: list[Token] = []
        sections: list[bool] = []  # for each open ::: section, whether it is withheld or inside one that is
        heading = ("", 0)  # the tag of the marked heading whose section this is, and how many ::: are around it
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            if token.type == "heading_open" and following and (not heading[0] or token.tag <= heading[0]):
                attributes = re.search(r"\{(\.[^{}]*|#[^{}]*)\}$", following.content)
                marked = attributes and self._note(self._reason(re.sub(r"#\S+", " ", attributes[1])))
                heading = (token.tag if marked else "", len(sections))
            if token.type == "section_fence" and token.info:
                sections.append(self._note(self._reason(token.info)) or any(sections[-1:]))
            elif token.type == "section_fence":
                del sections[-1:]
                heading = heading if len(sections) >= heading[1] else ("", 0)
            elif not (token.type == "fence" and self._note(self._chunk_reason(token))):
                kept += [] if heading[0] or any(sections[-1:]) else [token]
        for token in kept:
            token.children = token.children and self._without_spans(token.children)
        return kept

    def _note(self, reason: str) -> bool:
        self.withheld += [reason] if reason else []
        return bool(reason)

    def _reason(self, attributes: str) -> str:
        """From `solution`, `{.solution}`, `{#sol-1}` or `{.content-visible when-profile="staff"}`."""
        if CONDITION.search(attributes):
            return CONDITIONAL
        if re.search(r"#sol-", attributes):
            return SOLUTIONS
        names = re.findall(r"(?:^\{?|\.)([\w-]+)", attributes.lower())
        reasons = (CLASSES.get(name) or marked_as(name) for name in names)
        return next((reason for reason in reasons if reason and not (reason == NOTES and self._include_notes)), "")

    def _chunk_reason(self, fence: Token) -> str:
        header = fence.info.strip()
        if not CHUNK.match(header):
            return self._reason(header) if header.startswith("{") else ""
        options = f"{header}\n{option_lines(fence.content)}"
        shown = self._defaults | shown_by_options(options)
        self._defaults |= shown_by_options(" ".join(DEFAULTS.findall(fence.content)))
        names = re.findall(r"[\w-]+", re.sub(r"(?:cap|alt|title)\s*(?::.*|=\s*\"[^\"]*\")", "", options))
        hidden = not all(shown.values()) or re.search(r"\b(?:remove|hide)-(?:cell|input)\b", options)
        return next(filter(None, map(marked_as, names)), "") or (HIDDEN_CODE if hidden else self._reason(header))

    def _without_spans(self, tokens: list[Token]) -> list[Token]:
        """Drops [text]{.solution}, which may reach over several tokens."""
        kept: list[Token] = []
        opened: list[int] = []  # where each open bracket is in `kept`
        if not any(token.type == "text" and SPAN_END.search(token.content) for token in tokens):
            return tokens
        for token in tokens:
            if token.type != "text":
                kept.append(token)
                continue
            for piece in filter(None, re.split(r"(\[|\](?:\{[^{}]*\})?)", token.content)):
                if piece == "[":
                    opened.append(len(kept))
                kept.append(token.copy(content=piece))
                if piece.startswith("]") and opened:
                    start = opened.pop()
                    if self._note(self._reason(f" {piece[2:-1]}")):
                        del kept[start:]
        return kept
