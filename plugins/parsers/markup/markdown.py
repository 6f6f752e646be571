"""Reads Markdown by way of HTML, so that the tables and hidden elements written in it as HTML are understood."""

import re
from collections.abc import Sequence
from contextlib import suppress
from html import escape
from itertools import zip_longest
from typing import Any

import yaml
from markdown_it import MarkdownIt
from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_block import StateBlock, html_block, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.myst_blocks.index import line_comment, myst_block_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from plugins.parsers.findings import Findings
from plugins.parsers.markup.html import FORMULA_TAG, read_markup
from plugins.parsers.markup.latex import SKIPPED_ARGUMENTS, tex_as_html
from plugins.parsers.markup.markdown_maths import MATHS_NAME, line_at, maths_plugin
from plugins.parsers.markup.markdown_pruning import Pruner
from plugins.parsers.markup.markdown_templates import fill_in
from plugins.parsers.markup.staff_marks import CONDITIONAL, marked_as
from plugins.parsers.prose import LABEL
from plugins.parsers.text import Lines
from plugins.parsers.typography import joint, one_line, superscript
from ragcore import BlockKind, Document, ParseError, SourceFile, decode_text

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ ?[:=].*\n(?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
FIELD = re.compile(r"""^([\w-]+) ?[:=] *(["']?)(\w.*?)\2 *$""", re.MULTILINE)
TAG = re.compile(f"{open_tag}|{close_tag}|<(?=[a-zA-Z/?])")
NEEDS_NO_END = re.compile("br|hr|wbr|col|img")
END_IS_OPTIONAL = re.compile("p|li|dt|dd|tr|td|th|thead|tbody|div|center|font|link|meta|source")
# An HTML parser would swallow what these hold; in Markdown they are most often being talked about.
SHOWN_AS_TYPED = re.compile("script|textarea|title|xmp|plaintext|noscript|noembed|noframes|select|frameset|nav")
ATTRIBUTES = re.compile(r"""\{(?::(?!\.\d)|-(?=[\s}])| *[#.][a-zA-Z]|=\w|(?P<key>[\w-]+=))(?>"[^"]*"|[^{}])*+\}""")
GROUP = r"\{(?>\\.|[^{}]|\{(?>[^{}]|\{[^{}]*\})*+\})*+\}"
BARE_COMMANDS = "|".join(name for name, count in SKIPPED_ARGUMENTS.items() if len(name) > 3 and not count)
# Not \d{3}, C:\small or a formula that lacks its dollar signs.
RAW_TEX = re.compile(
    r"\\begin\{(solutions?|answers?|comment)\}(?s:.*?)\\end\{\1\}|"
    rf"\\(?!(?:(?:begin|end)\{{)?(?:{MATHS_NAME})\b)(?:newcommand\\)?[a-zA-Z]{{2,}}\*?(?:(?:\[[^\]]*\])*{GROUP})+"
    rf"|(?<![\w:])\\(?:{BARE_COMMANDS}|maketitle|LaTeX|TeX)\b|\\@ref\([\w:-]+\)"
)
MYST = re.compile(r"(?m)^(?:```+|:::+)\{(?:code-cell|note|admonition|figure)\}|^\(\S+\)=$|^jupytext:|\{(?:ref|doc)\}`")
# R Markdown's way to hide prose: `r if (!key) "<!--"` ... `r if (!key) "-->"`. And Kramdown's.
COMMENTED_BY_CODE = re.compile(
    r"`r [^`]*(?:<!--|begin\{comment\})[^`]*`.*?(?:`r [^`]*(?:-->|end\{comment\})[^`]*`|\Z)"
    r"|^\{::comment\}.*?(?:\{:/(?:comment)?\}|\Z)",
    re.DOTALL | re.MULTILINE,
)
# Not a[i][1], nor the citations [1][2].
UNDEFINED_LINK = re.compile(r"(?<![\w\])])\[(?=[^\[\]]*[^\W\d]{3})([^\[\]]{3,300})\]\[(?:\d*|\w+-[\w-]+)\]")
CITATION = re.compile(r"\s?\[(?:[a-z.,\s]{1,20}\s)?-?@(?!(?:fig|tbl|sec|eq)[-:])\w[^\[\]]*\]|^\((?:PART|ref:[\w-]+)\) ")
CROSS_REFERENCE = re.compile(r"\[?(?<!\w)@((?:fig|tbl|sec|eq)[-:][\w-]+)\]?")  # it is shown as LaTeX's is
# Pandoc's H~2~O and 2^10^, but not the range 3~4~5 or x^2+y^2.
SUBSCRIPT, SUPERSCRIPT = re.compile(r"(?<=[a-zA-Z)])~(\w{1,8})~"), re.compile(r"(?<=\S)\^([\w+−-]{1,8})\^(?![\w({-])")
TABLE_RULE = re.compile(r"\+[-=:]+\+[-=:+]+[ \t]*\n|(?:.*\w.*\n)? *-{2,}(?: +-{2,})+ *\n(?=.*\S {2})")
GRID_ROW = re.compile(r"(?m)(?:^\|.*\n?)+")
FORMULA = f"<{FORMULA_TAG}>{{}}</{FORMULA_TAG}>"
VERBATIM = ("fence", "colon_fence", "code_block", "display_maths")
MAX_LIST_DEPTH = 64


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    knitted = source.suffix in (".rmd", ".qmd") or "```{r" in text
    return read_markdown(text, Findings(warnings), source.include_notes, knitted, source.stands_alone)


def read_markdown(
    text: str, findings: Findings, include_notes: bool = False, knitted: bool = False, stands_alone: bool = False
) -> Document:
    context: dict[str, Any] = {"closed": _closed_tags(text), "myst": bool(MYST.search(text)), "findings": findings}
    metadata, text = "", _without_stray_spaces(text)
    if (front := FRONT_MATTER.match(text)) and _is_metadata(front[2]):
        metadata, text = front[2], "\n" * front[0].count("\n") + text[front.end() :]  # lines keep their numbers
    fields = _fields(metadata)
    title, question = (value if isinstance(value := fields.get(name), str) else "" for name in ("title", "question"))

    def parse(part: str) -> list[Token]:
        if re.search(r"\{[{%]|`\{?(r|python|julia)\}? ", part):
            verbatim = (token for token in PARSER.parse(part, context | {"references": {}}) if token.type in VERBATIM)
            code_lines = {line for token in verbatim for line in range(*token.map or (0,))}
            part = fill_in(part, code_lines, fields, knitted, findings)
        return PARSER.parse(part + "\n", context)

    if COMMENTED_BY_CODE.search(text):
        findings.withhold(CONDITIONAL)
    tokens = Pruner(parse, metadata, include_notes, findings).prune(COMMENTED_BY_CODE.sub("", text))
    for token in tokens:
        if token.type == "html_block":
            token.content = _escape_typed_tags(token.content, context["closed"], block=True)
        elif token.children:
            _prepare_inline(token.children, _closed_tags(token.content), context["closed"])
    if any(label in ("//", "COMMENT") for label in context.get("references", ())):
        findings.withhold("comments")
    body = PARSER.renderer.render(tokens, PARSER.options, context)
    page = read_markup(
        f"<body><h1>{escape(question)}</h1>{body}", include_notes=include_notes, stands_alone=stands_alone
    )
    findings.withhold(*page.withheld)
    return findings.document(page.blocks, title)


def _fields(metadata: str) -> dict[str, Any]:
    fields = {name: value for name, _, value in FIELD.findall(metadata)}  # also of TOML, and of YAML with a mistake
    with suppress(yaml.YAMLError, ValueError, TypeError):
        fields |= yaml.load(metadata, yaml.BaseLoader)  # every value stays text
        fields |= fields.get("substitutions") or dict(fields.get("myst", ())).get("substitutions", {})
    return fields


def _without_stray_spaces(text: str) -> str:
    """Two spaces end a line in Markdown, but not where an editor has padded every line."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) > 10 and sum(line[-1] in " \t" for line in lines) > 0.9 * len(lines):
        text = "\n".join(line.rstrip(" \t") for line in text.split("\n"))
    return re.sub(r"(?m)^([ \t]*(?:#{1,6}|[-*+]|\d+\.))\xa0", r"\1 ", text)


def _is_metadata(text: str) -> bool:
    """Else it is ordinary text between two rules."""
    return all(re.match(r"""$|[\s#\[\]-]|["']?[\w.-]+["']? ?[:=]""", line) for line in text.split("\n"))


def _closed_tags(text: str) -> set[str]:
    return set(re.findall(r"</([a-z][a-z\d-]*)\s*>", text.lower()))


def _is_markup(tag: str, closed: set[str], block: bool) -> bool:
    """<b>this</b> is markup; List<String> and <your name> are text."""
    named = re.match(r"</?([a-z][a-z\d-]*)", tag.lower())
    if not named or SHOWN_AS_TYPED.fullmatch(name := named[1]):
        return False
    unclosed = NEEDS_NO_END.fullmatch(name) or (block and END_IS_OPTIONAL.fullmatch(name))
    return bool(name in closed or unclosed or tag.endswith("/>") or re.search(r"\s(hidden\b|style=)", tag))


def _escape_typed_tags(markup: str, closed: set[str], block: bool) -> str:
    def shown(tag: re.Match[str]) -> str:
        if not _is_markup(tag[0], closed, block):
            return escape(tag[0])
        name = re.split(r"[\s/>]", tag[0][1:])[0]
        return f"{tag[0]}</{name}>" if tag[0].endswith("/>") and name != "br" else tag[0]

    return TAG.sub(shown, markup)


def _prepare_inline(tokens: list[Token], closed: set[str], closed_anywhere: set[str]) -> None:
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else Token("text", "", 0)
        if token.type == "html_inline":
            has_attributes = '="' in token.content
            token.content = _escape_typed_tags(token.content, closed_anywhere if has_attributes else closed, False)
        elif token.type == "text":
            token.content = CROSS_REFERENCE.sub(r"[\1]", CITATION.sub("", token.content))
            token.content = SUPERSCRIPT.sub(lambda raised: superscript(raised[1]), SUBSCRIPT.sub(r"\1", token.content))
        elif token.type == "softbreak":
            # "Office: ..." on a line of its own is meant as a line, though Markdown would run it on.
            line = "".join(part.content for part in tokens[index + 1 : index + 6]) + " "
            if LABEL.match(line) or re.match(r"\(?[a-h][.)] ", line):
                token.type = "hardbreak"
            elif index and tokens[index - 1].content:
                token.type, token.content = "text", joint(tokens[index - 1].content, following.content)


def _refuse_deep_nesting(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its own limit, markdown-it would drop the rest of the file without a word."""
    if state.level > 2 * MAX_LIST_DEPTH:  # a list and its item are a level each
        raise ParseError(
            f"Line {start + 1} is nested deeper than the limit of {MAX_LIST_DEPTH} lists or {2 * MAX_LIST_DEPTH} "
            "quotations. Indent it less, and upload the file again."
        )
    return False


def _marker_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The ::: around Pandoc's sections, or attributes: of the block above in Kramdown, else of the block below."""
    line = line_at(state, start)
    directive, attributes = re.match(r":+( ?)\{([a-z][\w:-]*)\}", line), ATTRIBUTES.fullmatch(line)
    # As a directive, "::: {solution}" would end at the first ::: within it.
    is_fence = line.startswith(":::") and (not directive or (directive[1] and marked_as(directive[2])))
    if not is_fence and (not attributes or attributes["key"] or state.is_code_block(start)):
        return False
    if not silent:
        opens = not state.tokens or state.tokens[-1].nesting > 0 or state.isEmpty(start - 1) or line[1] != ":"
        token = state.push("section_fence" if is_fence else "attributes", "", 0)
        token.info, state.line = line.strip(": \t"), start + 1
        token.meta["step"] = 1 if opens and start + 1 < end and not state.isEmpty(start + 1) else -1
    return True


def _drawn_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Pandoc's simple and grid tables are laid out as in plain text. They are handed on as tables with bars."""
    if not TABLE_RULE.match(state.getLines(start, min(start + 3, end), state.blkIndent, True)):
        return False
    last = next((line for line in range(start, end) if state.isEmpty(line)), end)
    drawing = state.getLines(start, last, state.blkIndent, False)
    if len(GRID_ROW.findall(drawing)) > 2:  # with a rule under the header alone, each line is a row
        drawing = GRID_ROW.sub(_on_one_line, drawing)
    rows = list(Lines(drawing).blocks())
    if {row.kind for row in rows} != {BlockKind.TABLE_ROW}:
        return False
    state.line = last
    names = rows[0].columns or " |" * (1 + max(row.text.count(" | ") for row in rows))
    lines = [names, re.sub(r"[^|]+", "-", names), *(row.text for row in rows)]
    state.tokens.append(Token("fence", "", 0, info="{table}", content="".join(f"| {line}\n" for line in lines)))
    return True


def _on_one_line(row: re.Match[str]) -> str:
    lines = (re.sub(r"```\w*", " ", line).strip().strip("|").split("|") for line in row[0].splitlines())
    return f"| {' | '.join(one_line(' '.join(cell)) for cell in zip_longest(*lines, fillvalue=''))} |\n"


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that starts with a typed <script> must not turn the rest of the file into HTML."""
    line = line_at(state, start)
    if re.match(r"<(img|br|a)\b", line):  # the Markdown on the lines below is still meant as Markdown
        return False
    if line.startswith("<!--") or _is_markup(line, state.env["closed"], block=True):
        return html_block(state, start, end, silent)
    return False


def _bracketed_text(state: StateInline, silent: bool) -> bool:
    """[text]{.class}, or [video][1], which is a link's text even when the definition of 1 was lost in an export."""
    link, limit = UNDEFINED_LINK.match(state.src, state.pos, state.posMax), state.posMax
    if not link and (silent or state.src[state.pos] != "["):  # a link around a span would take it for a link
        return False
    end = link.end(1) if link else state.md.helpers.parseLinkLabel(state, state.pos, False)
    if not link and (end < 0 or not ATTRIBUTES.match(state.src, end + 1, limit)):
        return False
    if not silent:
        state.push("span_open", "span", 1)
        state.pos, state.posMax = state.pos + 1, end
        state.md.inline.tokenize(state)
        state.push("span_close", "span", -1)
    state.pos, state.posMax = link.end() if link else end + 1, limit
    return True


def _attributes(state: StateInline, silent: bool) -> bool:
    """Of the element that they touch, or else of the block at whose start or end they stand."""
    if not (found := ATTRIBUTES.match(state.src, state.pos, state.posMax)):
        return False
    touches = state.pos > 0 and state.src[state.pos - 1] in ")]`*_"
    at_an_end = found.end() == len(state.src) or (found[0][1] == ":" and not state.pos)
    if not touches and (found["key"] or not at_an_end):
        return False
    if not silent:
        token = state.push("attributes", "", 0)
        token.info, token.meta["step"] = found[0], -touches
    state.pos = found.end()
    return True


def _raw_tex(state: StateInline, silent: bool) -> bool:
    if found := RAW_TEX.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("raw_tex", "", 0).content = re.sub(r"^\\@ref\((.*)\)", r"\\ref{\1}", found[0])
        state.pos = found.end()
    return bool(found)


def _render_tex(renderer: object, tokens: Sequence[Token], index: int, options: object, context: Any) -> str:
    return tex_as_html(re.sub(r"(?<=\d)%", r"\\%", tokens[index].content), context["findings"])


def _render_role(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    name, text = tokens[index].meta["name"], tokens[index].content
    tag = name if name in ("sup", "del", "strike") else "span"
    text = f"${text}$" if name == "math" else re.sub(r"(?<=\S) <[^<>]*>$", "", text)
    return f'<{tag} class="{name}">{escape(text)}</{tag}>'


def _build_parser() -> MarkdownIt:
    options = {"html": True, "tasklists": True, "alerts": True, "maxNesting": 2 * MAX_LIST_DEPTH + 3}
    parser = MarkdownIt("js-default", options).use(maths_plugin).use(colon_fence_plugin).use(deflist_plugin)
    parser.use(myst_block_plugin).use(myst_role_plugin)
    parser.block.ruler.before("display_maths", "nesting_limit", _refuse_deep_nesting)
    parser.block.ruler.before("fence", "drawn_table", _drawn_table)
    alt = ["paragraph", "reference", "blockquote"]  # what a rule may interrupt
    parser.block.ruler.at("html_block", _html_block, {"alt": alt})
    parser.block.ruler.before("colon_fence", "marker_line", _marker_line, {"alt": [*alt, "list"]})
    # Outside MyST, a line may well begin with "%".
    parser.block.ruler.at("myst_line_comment", lambda s, *at: s.env["myst"] and line_comment(s, *at), {"alt": alt})
    parser.block.ruler.at("reference", lambda s, *at: not line_at(s, at[0]).startswith("[^") and reference(s, *at))
    parser.inline.ruler.before("escape", "raw_tex", _raw_tex)
    parser.inline.ruler.after("link", "bracketed_text", _bracketed_text)
    parser.inline.ruler.push("attributes", _attributes)
    parser.add_render_rule("myst_role", _render_role)
    parser.add_render_rule("myst_target", lambda *_: "")
    parser.add_render_rule("display_maths", lambda _, tokens, at, *rest: FORMULA.format(escape(tokens[at].content)))
    parser.add_render_rule("raw_tex", _render_tex)
    # No link is ever followed, and one that is refused would stay in the text as syntax.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


PARSER = _build_parser()
