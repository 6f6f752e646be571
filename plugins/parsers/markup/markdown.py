"""Reads Markdown by way of HTML, so that the tables and hidden elements written in it as HTML are understood."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from plugins.parsers.markup.html import FORMULA_TAG, read_markup
from plugins.parsers.markup.markdown_maths import maths_plugin
from plugins.parsers.markup.markdown_pruning import Pruner
from plugins.parsers.prose import LABEL
from plugins.parsers.typography import joint
from ragcore import Document, ParseError, SourceFile, decode_text

FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n((?:#.*\n)*[\w-]+ ?[:=].*\n(?:.*\n)*?)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
TITLE = re.compile(r"""^title ?[:=] *(["']?)(\w.*?)\1 *$""", re.MULTILINE)
TAG = re.compile(f"{open_tag}|{close_tag}|<(?=[a-zA-Z/?])")
NEEDS_NO_END = re.compile("br|hr|wbr|col|img")
END_IS_OPTIONAL = re.compile("p|li|dt|dd|tr|td|th|thead|tbody|div|center|font|link|meta|source")
# An HTML parser would swallow what these hold; in Markdown they are most often being talked about.
SHOWN_AS_TYPED = re.compile("script|textarea|title|xmp|plaintext|noscript|noembed|noframes|select|frameset|nav")
ATTRIBUTES = re.compile(r"\{(?::[^{}]*|[#.][a-zA-Z][^{}]*|-)\}\s*$")
IMAGE_ATTRIBUTES = re.compile(r"\{(?:[:#.]|[\w-]+=).*?\}")
CAPTION = re.compile(r"""alt=(["'])(.*?)\1(?=[\s}])""")
# Not a[i][1], nor the citations [1][2].
UNDEFINED_LINK = re.compile(r"(?<![\w\])])\[(?=[^\[\]]*[^\W\d]{3})([^\[\]]{3,300})\]\[(?:\d*|\w+-[\w-]+)\]")
MAX_LIST_DEPTH = 64


def read(source: SourceFile) -> Document:
    text, warnings = decode_text(source.path.read_bytes(), source.language)
    page = read_markdown(text, source.include_notes)
    return Document(page.blocks, page.title, warnings, page.withheld)


def read_markdown(text: str, include_notes: bool = False) -> Document:
    title, metadata, text = "", "", _without_stray_spaces(text)
    if (front := FRONT_MATTER.match(text)) and _is_metadata(front[2]):
        title = named[2] if (named := TITLE.search(front[2])) else ""
        metadata, text = front[2], "\n" * front[0].count("\n") + text[front.end() :]  # lines keep their numbers
    pruner = Pruner(metadata, include_notes)
    text = pruner.prune_text(text)
    context: dict[str, Any] = {"closed": _closed_tags(text)}
    tokens, withheld = pruner.prune(PARSER.parse(text + "\n", context)), pruner.withheld
    for token in tokens:
        if token.type == "html_block":
            token.content = _escape_typed_tags(token.content, context["closed"], block=True)
        elif token.children:
            _prepare_inline(token.children, _closed_tags(token.content), context["closed"])
    if any(label in ("//", "COMMENT") for label in context.get("references", ())):
        withheld.append("comments")
    page = read_markup("<body>" + PARSER.renderer.render(tokens, PARSER.options, context), include_notes=include_notes)
    return Document(page.blocks, title, withheld=tuple(dict.fromkeys([*withheld, *page.withheld])))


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
        elif token.type == "image" and (attributes := IMAGE_ATTRIBUTES.match(following.content)):
            following.content = following.content[attributes.end() :]
            if not token.content and (caption := CAPTION.search(attributes[0])):
                token.attrs.setdefault("title", caption[2])
        elif token.type == "softbreak":
            # "Office: ..." on a line of its own is meant as a line, though Markdown would run it on.
            line = "".join(part.content for part in tokens[index + 1 : index + 6]) + " "
            if LABEL.match(line) or re.match(r"\(?[a-h][.)] ", line):
                token.type = "hardbreak"
            elif index and tokens[index - 1].content:
                token.type, token.content = "text", joint(tokens[index - 1].content, following.content)
    if tokens[-1].type == "text" and not tokens[-1].content.startswith("$"):
        tokens[-1].content = ATTRIBUTES.sub("", tokens[-1].content)


def _refuse_deep_nesting(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """At its own limit, markdown-it would drop the rest of the file without a word."""
    if state.level > 2 * MAX_LIST_DEPTH:  # a list and its item are a level each
        raise ParseError(
            f"Line {start + 1} is nested deeper than the limit of {MAX_LIST_DEPTH} lists or {2 * MAX_LIST_DEPTH} "
            "quotations. Indent it less, and upload the file again."
        )
    return False


def _section_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The ::: lines of Pandoc and Quarto."""
    fence = re.match(r":{3,}(.*)", state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]])
    if fence and not silent:
        state.push("section_fence", "", 0).info = fence[1].strip(": \t")
        state.line = start + 1
    return bool(fence)


def _html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that starts with a typed <script> must not turn the rest of the file into HTML."""
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    if re.match(r"<(img|br|a)\b", line):  # the Markdown on the lines below is still meant as Markdown
        return False
    if line.startswith("<!--") or _is_markup(line, state.env["closed"], block=True):
        return html_block(state, start, end, silent)
    return False


def _undefined_link(state: StateInline, silent: bool) -> bool:
    """[video][1] is a link's text even when the definition of 1 was lost in an export."""
    link = UNDEFINED_LINK.match(state.src, state.pos, state.posMax)
    if not link:
        return False
    if not silent:
        end = state.posMax
        state.pos, state.posMax = link.span(1)
        state.md.inline.tokenize(state)
        state.posMax = end
    state.pos = link.end()
    return True


def _render_maths(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    return f"<{FORMULA_TAG}>{escape(tokens[index].content)}</{FORMULA_TAG}>"


def _build_parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": True, "maxNesting": 2 * MAX_LIST_DEPTH + 3}).use(maths_plugin)
    parser.block.ruler.before("display_maths", "nesting_limit", _refuse_deep_nesting)
    interrupts = ["paragraph", "reference", "blockquote"]
    parser.block.ruler.at("html_block", _html_block, {"alt": interrupts})
    parser.block.ruler.before("fence", "section_fence", _section_fence, {"alt": [*interrupts, "list"]})
    parser.inline.ruler.after("link", "undefined_link", _undefined_link)
    parser.add_render_rule("display_maths", _render_maths)
    # No link is ever followed, and one that is refused would stay in the text as syntax.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    reference = parser.block.ruler.getRules("")[parser.block.ruler.get_active_rules().index("reference")]

    def link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
        return not footnote and reference(state, start, end, silent)

    parser.block.ruler.at("reference", link_definition)
    return parser


PARSER = _build_parser()
