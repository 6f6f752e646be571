"""Removes from Markdown what its site or book would not show, or what is marked for staff."""

import csv
import re
from collections.abc import Callable, Sequence

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from plugins.parsers.findings import Findings
from plugins.parsers.markup.html_pruning import HIDDEN
from plugins.parsers.markup.staff_marks import CONDITIONAL, SOLUTION_TITLE, SOLUTIONS, marked_as
from plugins.parsers.typography import STRUCK_OUT

HIDDEN_CODE, NOTES = "hidden code", "speaker notes"
CLASSES = {"notes": NOTES, "comment": "comments"}
CLASSES |= dict.fromkeys(("hidden", "d-none", "content-hidden", "remove-cell", "hide-cell"), HIDDEN)
MARKS = {CONDITIONAL: r"\b(?:when|unless)-(?!format\b)\w+\s*=", SOLUTIONS: "#sol-", STRUCK_OUT: "line-through"}
MARKS[HIDDEN] = r"display: *none"
CHUNK = re.compile(r"\{[a-zA-Z].*\}")
# echo=FALSE in a chunk's header or in opts_chunk$set(); "#| echo: false" in its body; the same in the front matter.
SHOW_OPTION = re.compile(r"""(?<![\w.-])(echo|include)\s*[=:]\s*["']?([^\s,)}"']*)""")
LEADING_OPTIONS = re.compile(r"\A(?:\s*(?:#|//|--|%%) ?\|.*\n|:[\w-]+:.*\n)+|\A---\n(?:.*\n)*?---\n")
OPTION_LINE = re.compile(rf"{LEADING_OPTIONS.pattern}|^(?:#|//|--|%%) ?\|.*|^:tags:.*", re.MULTILINE)
DEFAULTS = re.compile(r"opts_chunk\$set\((?:[^()]|\([^()]*\))*")
DIRECTIVE = re.compile(r"\{(=?[a-zA-Z][\w:-]*)(?P<settings>[^{}]*)\}\s*(.*)")
PROSE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|topic|margin|sidebar|epigraph"
    r"|dropdown|toggle|card|grid.*|tab-.*|(list-|csv-)?table|figure.*|glossary|container|div|version.*|deprecated"
    r"|prf:.*|exercise|theorem|lemma|definition|example|proof|block2?|asis|only|ifconfig"
)
UNREAD = re.compile(r"=.*|raw|index|toctree|tableofcontents|contents|bibliography|image|(literal)?include")
RAW_FORMATS = {"html": "html_block", "latex": "raw_tex", "tex": "raw_tex"}
CAPTION = re.compile(r"""alt=(["'])(.*?)\1(?=[\s}])""", re.DOTALL)
UNTITLED = re.compile(r"figure.*|grid|container|div|only")  # a file, a size, a class or a format follows the name


def shown_by_options(options: str) -> dict[str, bool]:
    """Only a plain "true" shows a chunk: a variable may be the switch for solutions."""
    return {name: value.lower() in ("true", "t", "fenced") for name, value in SHOW_OPTION.findall(options)}


def option_lines(code: str) -> str:
    return "\n".join(OPTION_LINE.findall(code))


class Pruner:
    def __init__(self, parse: Callable[[str], list[Token]], front_matter: str, notes: bool, findings: Findings) -> None:
        self._parse, self._include_notes, self._findings = parse, notes, findings
        self._defaults = shown_by_options(front_matter)

    def prune(self, text: str) -> list[Token]:
        tokens, kept = self._parse(text), []
        self._mark(tokens)
        sections: list[bool] = []  # for each open section, whether it is withheld or inside one that is
        heading = ("", 0)  # the tag of the marked heading whose section this is, and how many sections are around it
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            if token.type == "heading_open" and following and (not heading[0] or token.tag <= heading[0]):
                titled = sections and SOLUTION_TITLE.fullmatch(following.content) and self._note(SOLUTIONS)
                marked = token.meta.get("marked", "").startswith("heading")  # not just as part of a marked quotation
                heading = (token.tag if titled or marked else "", len(sections))
            gate = re.match(r" *\{[\w:]+-(start|end)\}", token.info)  # as in {solution-start} ... {solution-end}
            if (gate[1] == "start") if gate else (token.type == "section_fence" and token.info):
                sections.append(self._note(self._section_reason(token)) or any(sections[-1:]))
            elif gate or token.type == "section_fence":
                del sections[-1:]
                heading = heading if len(sections) >= heading[1] else ("", 0)
            elif token.type == "myst_block_break":
                heading = ("h0" if self._note(self._reason(token.content.replace('"', " ."))) else "", 0)
            if not (gate or heading[0] or any(sections[-1:]) or "marked" in token.meta):
                kept += self._shown(token)
        return kept

    def _note(self, reason: str) -> bool:
        self._findings.withhold(*filter(None, [reason]))
        return bool(reason)

    def _mark(self, tokens: Sequence[Token], block: Sequence[Token] = ()) -> None:
        """Marks each element whose attributes withhold it. `block` is the one that inline tokens make up."""
        for at, token in enumerate(tokens):
            if token.type == "inline" and token.children:
                self._mark(token.children, [token] if tokens[at - 1].tag in ("td", "th") else tokens[at - 1 : at + 2])
                token.children = [part for part in token.children if "marked" not in part.meta]
            elif token.type == "attributes":
                step, token.meta["marked"] = token.meta["step"], token.type
                element = _element(tokens, at, step) if step else block
                reason = self._reason(token.info if step else re.sub(r"#\S+", " ", token.info))
                for part in element if self._note(reason) or re.match(r"\{(=|: ?toc\b)", token.info) else ():
                    part.meta["marked"] = element[0].type
                if element and element[0].type == "image" and (alt := CAPTION.search(token.info)):
                    element[0].attrs.setdefault("title", "" if element[0].content else unescapeAll(alt[2]))

    def _reason(self, attributes: str) -> str:
        """From `solution`, `{.solution}`, `{#sol-1}` or `{.content-visible when-profile="staff"}`."""
        classes = re.sub(r"""=\s*(?:"[^"]*"|'[^']*')""", "", re.sub(r"class=[\"']?", ".", attributes.lower()))
        reasons = [reason for reason, mark in MARKS.items() if re.search(mark, attributes)]
        reasons += [CLASSES.get(name) or marked_as(name) for name in re.findall(r"(?:^\{?:? ?|\.)([\w-]+)", classes)]
        return next((reason for reason in reasons if reason and not (reason == NOTES and self._include_notes)), "")

    def _section_reason(self, token: Token) -> str:
        if re.match(r" *\{(only|ifconfig)\}(?! *(html|latex)$)", token.info):
            return CONDITIONAL
        options = re.findall(r"(?m)^:?(?:class[\w-]*|tags):(.*)", "".join(LEADING_OPTIONS.findall(token.content)))
        names = " .".join([token.info.strip().partition("}")[0], *re.findall(r"[\w-]+", " ".join(options))])
        return self._reason(names) or (SOLUTIONS if SOLUTION_TITLE.fullmatch(_title(token.info)) else "")

    def _chunk_reason(self, fence: Token) -> str:
        header = fence.info.strip()
        if not CHUNK.match(header):
            return self._reason(header) if header.startswith("{") else ""
        options = f"{header}\n{option_lines(fence.content)}"
        shown = self._defaults | shown_by_options(options)
        self._defaults |= shown_by_options(" ".join(DEFAULTS.findall(fence.content)))
        names = re.findall(r"[\w-]+", re.sub(r"(?:cap|caption|alt|title)\s*(?::.*|=\s*\"[^\"]*\")", "", options))
        hidden = not all(shown.values()) or re.search(r"\b(?:remove|hide)-(?:cell|input)\b", options)
        return next(filter(None, map(marked_as, names)), "") or (HIDDEN_CODE if hidden else self._reason(header))

    def _shown(self, token: Token) -> list[Token]:
        if token.type == "section_fence":
            return self.prune(_title(token.info))
        if token.type not in ("fence", "colon_fence"):
            return [token]
        if not (directive := DIRECTIVE.match(token.info.strip())):
            return [] if self._note(self._chunk_reason(token)) else [token]
        name, settings, argument = directive.groups()
        is_prose = PROSE.fullmatch(name) or (token.type == "colon_fence" and not re.match("code|math", name))
        is_knitrs = settings or name in ("asis", "block") or token.content.startswith("#|")
        is_chunk = is_knitrs or not (is_prose or UNREAD.fullmatch(name))
        if self._note(self._chunk_reason(token) if is_chunk else self._section_reason(token)):
            return []
        body = LEADING_OPTIONS.sub("", token.content)
        child = re.search(r"\bchild\s*[=:]\s*([^\s,}]+)", settings + option_lines(token.content))
        if child or name.endswith("include"):
            self._findings.note_included(child[1] if child else argument)
        if UNREAD.fullmatch(name):
            raw = RAW_FORMATS.get(argument if name == "raw" else name[1:])
            return [Token(raw, "", 0, content=body)] if raw else []
        body = _with_bars(token.content) if name == "csv-table" else body
        tokens = self.prune(f"{_title(token.info)}\n\n{body}") if is_prose else [Token("fence", "", 0, content=body)]
        for part in (part for part in tokens if name == "list-table" and "list" in part.type and part.level < 4):
            part.tag, part.hidden = ("table", "tr", "", "td")[part.level], part.level == 2
        return tokens


def _element(tokens: Sequence[Token], at: int, step: int) -> list[Token]:
    """The tokens of the element before or after the attributes at this place."""
    element, depth = [], 0
    while 0 <= (at := at + step) < len(tokens) and (depth := depth + step * tokens[at].nesting) >= 0:
        if tokens[at].type != "attributes" and (tokens[at].type != "text" or tokens[at].content):
            element.append(tokens[at])
            if not depth:
                break
    return element


def _with_bars(csv_table: str) -> str:
    lines = [*re.findall(r"(?m)^:header: *(.*)", csv_table), *LEADING_OPTIONS.sub("", csv_table).splitlines()]
    rows = [[cell.replace("|", r"\|") for cell in row] for row in csv.reader(lines, skipinitialspace=True) if row]
    width = max(map(len, rows), default=0)
    return "".join(
        f"|{'|'.join((row + [''] * width)[:width])}|\n" for row in [*rows[:1], ["-"] * width, *rows[1:]] if row
    )


def _title(header: str) -> str:
    """Of `{note} Title` or of `{.callout-note title="Title"}`."""
    named = re.search(r'\b(?:title|name)="([^"]*)"', header)
    directive = DIRECTIVE.match(header.strip())
    return named[1] if named else directive[3] if directive and not UNTITLED.fullmatch(directive[1]) else ""
