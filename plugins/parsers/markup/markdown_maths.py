"""Markdown rules that keep maths and arithmetic exactly as written."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from plugins.parsers.markup.staff_marks import marked_as

DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{([a-zA-Z]+\*?)\}|\\if[a-z]{2,}")
MATHS_NAME = (
    r"equation|(?:sub|fl)?(?:align|equations)\w*|gather\w*|multline|eqnarray|\w*(?:math|matrix|cases)\w*|array|split"
    r"|[dt]?frac|sqrt|binom|vec|hat|bar|d?dot|tilde|over\w+|text|ce|operatorname|SI|boldsymbol"
)
# What only LaTeX can read. The text in any other environment, such as center, is read as Markdown.
TEX_ONLY = re.compile(r"tab\w+|longtable|itemize|enumerate|description|verbatim|lstlisting|minted|comment|\w*picture")
# A price is no formula: the opening $ touches the text after it, the closing $ the text before, and no digit follows.
INLINE = re.compile(
    r"\$\$[^$]+\$\$|\$(?!\s)(?:[^$\\`]|\\.)+?(?<![\s*])\$(?!\d)|\$ [^$`]*[\\^_][^$`]* \$"
    r"|\\\(.{1,500}?\\\)|\\\[[^\]]{0,200}?[=^].{0,500}?\\\]",
    re.DOTALL,
)
TIMES = re.compile(r"(?<=[A-Za-z0-9)])\*{1,2}(?=[A-Za-z0-9(])")
MAX_DISPLAY_LINES = 200


def maths_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("table", "display_maths", _display, {"alt": ["paragraph", "blockquote", "list"]})
    parser.inline.ruler.before("escape", "inline_maths", _inline)


def line_at(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    opening = DISPLAY.match(line_at(state, start))
    if not opening or state.is_code_block(start):
        return False
    name = opening[1] or ""
    closing = {"$$": "$$", "\\[": "\\]"}.get(opening[0], f"\\end{{{name}}}" if name else "\\fi")
    is_tex = closing == "\\fi" or marked_as(name) or TEX_ONLY.match(name)
    if name and not is_tex and not re.fullmatch(MATHS_NAME, name.rstrip("*")):
        return False
    for last in range(start, end if is_tex else min(end, start + MAX_DISPLAY_LINES)):
        rest = line_at(state, last)[opening.end() if last == start else 0 :]
        if re.search(re.escape(closing) + ("(?![a-z])" if is_tex else ""), rest):
            text = state.getLines(start, last + 1, state.blkIndent, False).strip()
            escaped_brackets = closing == "\\]" and last == start and not re.search(r"[=^_\\]", text[2:-2])
            if (rest.partition(closing)[2] and not is_tex) or escaped_brackets:
                return False
            if not silent:
                token = state.push("raw_tex" if is_tex else "display_maths", "", 0)
                token.content, token.map, state.line = text, [start, last + 1], last + 1
            return True
    return False


def _inline(state: StateInline, silent: bool) -> bool:
    match = INLINE.match(state.src, state.pos, state.posMax)
    if not match and (times := TIMES.match(state.src, state.pos, state.posMax)):
        # Markdown would show 2*3*4 as 234. Only an emphasis that is already open may close inside a word.
        stars = [mark for mark in state.delimiters if mark.marker == ord("*")]
        match = times if sum(mark.open - mark.close for mark in stars) <= 0 else None
    if not match:
        return False
    if not silent:
        state.push("text", "", 0).content = match[0]
    state.pos = match.end()
    return True
