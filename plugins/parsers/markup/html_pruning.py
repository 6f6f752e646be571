"""Removes from a page what its reader would not see."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.ast import Declaration, Node

from plugins.parsers.markup.staff_marks import SOLUTION_TITLE, SOLUTION_WORDS, SOLUTIONS
from plugins.parsers.typography import STRUCK_OUT

NOT_CONTENT = (
    'script:not([type^="math/tex"]), style, noscript, iframe, noembed, noframes, title, select, datalist, rp, rt, '
    'audio, video, nav, [role="navigation"], [role="search"], .katex-html, .mw-editsection, .headerlink, .anchor-link, '
    ".mw-portlet, .mw-jump-link, .mw-footer, .mw-indicators, .mw-logo, .printfooter, .catlinks, .skip-link"
)
MARKED_HIDDEN = '[hidden], [aria-hidden="true"], template, dialog:not([open]), .hidden, .hide, .d-none, .is-hidden'
MARKED_SOLUTION = ", ".join(f'[class~="{word}" i]' for word in SOLUTION_WORDS)
IN_FAQ = ':is([class*="faq" i], [id*="faq" i], [itemtype$="FAQPage"]) :is(.answer, .answers)'
FAQ = re.compile(r"(?i)\bFAQs?\b|frequently asked|common questions")
PRACTICE = re.compile(r"(?i)exercise|quiz|practice|problem|self.?(test|check)|review|worksheet")
HIDING = {
    "display": r"none",
    "visibility": r"hidden|collapse",
    "opacity": r"0(\.0*)?%?",
    "font-size": r"0(\.0*)?[a-z%]*",
    "mso-hide": r"all",
    "left": r"-\d{4,}px",
    "text-decoration": r".*line-through.*",
    "text-decoration-line": r".*line-through.*",
}
ANY_SCREEN = re.compile(r"(only\s+)?(screen|all)", re.IGNORECASE)
HIDDEN = "hidden elements"
Priority = tuple[bool, int, int, int]  # !important, inline, ids, classes


def prune(tree: LexborHTMLParser, stylesheets: Sequence[str] = (), include_notes: bool = False) -> list[str]:
    """Returns the names of what was withheld."""
    css = [*stylesheets, *(node.text() for node in tree.css('style:not([media="print"])'))]
    unseen = [(node, SOLUTIONS) for node in _solutions(tree)]
    # Nodes are only unlinked, so those found beneath one that is already gone stay valid.
    for node in tree.css(NOT_CONTENT):
        node.decompose(recursive=False)
    unseen += [(node, HIDDEN) for node in tree.css(MARKED_HIDDEN)]
    unseen += [(node, STRUCK_OUT) for node in tree.css("del, s, strike")]
    unseen += [(node, "comments") for node in tree.css(".MsoCommentText, .MsoCommentReference")]
    unseen += [(node, "speaker notes") for node in tree.css("aside.notes") if not include_notes]
    unseen += _hidden_by_style(tree, css)
    withheld = []
    for node, name in unseen:
        # Pages hide their body until a script has run, and hide MathML behind a picture of the same formula.
        # Verse hides its line breaks where a style breaks the lines instead.
        if node.tag in ("html", "body", "br") or _is_formula_for_screen_readers(node):
            continue
        if name not in withheld and (node.tag == "template" or node.text().strip()):
            withheld.append(name)
        if node.tag in ("td", "th"):  # its place keeps the later cells under their columns
            for child in list(node.iter(include_text=True)):
                child.decompose(recursive=False)
        else:
            node.decompose(recursive=False)
    if tree.root and any(node.is_comment_node for node in tree.root.traverse(include_text=True)):
        withheld.append("comments")
    return list(dict.fromkeys(withheld))


def _solutions(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """Not an FAQ's answers: those in its element, or under its heading, unless the heading is one for practice."""
    in_faq = {node.mem_id for node in tree.css(IN_FAQ)}
    headings = {"h0": "".join(node.text() for node in tree.css("head > title"))}  # those over the node
    for node in tree.css(f"h1, h2, h3, h4, h5, h6, summary, {MARKED_SOLUTION}"):
        tag, classes = node.tag or "", (node.attributes.get("class") or "").lower().split()
        if re.fullmatch(r"h\d", tag):
            headings = {above: text for above, text in headings.items() if above < tag} | {tag: node.text().strip()}
        topics = " ".join(text for text in headings.values() if not text.endswith("?"))
        is_faq = (node.mem_id in in_faq or FAQ.search(topics)) and not PRACTICE.search(topics)
        folded = tag == "summary" and SOLUTION_TITLE.fullmatch(node.text())
        marks = [word for word in SOLUTION_WORDS if word in classes or (folded and word in node.text().lower())]
        if any(word.startswith("solution") or not is_faq for word in marks):
            yield node.parent if folded and node.parent else node


def _is_formula_for_screen_readers(node: LexborNode) -> bool:
    return "mathml" in (node.attributes.get("class") or "").lower() and [child.tag for child in node.iter()] == ["math"]


def _hidden_by_style(tree: LexborHTMLParser, stylesheets: list[str]) -> Iterator[tuple[LexborNode, str]]:
    winners: dict[tuple[int, str], tuple[Priority, bool, LexborNode]] = {}

    def apply(nodes: list[LexborNode], declarations: list[Declaration], rank: tuple[int, int, int]) -> None:
        for declaration in declarations:
            name, priority = declaration.lower_name, (declaration.important, *rank)
            hides = bool(re.fullmatch(HIDING[name], tinycss2.serialize(declaration.value).strip().lower()))
            for node in nodes:
                if (node.mem_id, name) not in winners or priority >= winners[node.mem_id, name][0]:
                    winners[node.mem_id, name] = (priority, hides, node)

    sheets = [tinycss2.parse_stylesheet(css, skip_comments=True) for css in stylesheets]
    for selectors, declarations in _rules([rule for sheet in sheets for rule in sheet]):
        for selector in selectors:
            try:
                nodes = tree.css(selector) if selector and "::" not in selector else []
            except SelectolaxError:
                continue  # browsers skip a selector that they do not know, too
            apply(nodes, declarations, (0, selector.count("#"), len(re.findall(r"[.\[:]", selector))))
    for node in tree.css("[style]"):
        apply([node], _declarations(node.attributes.get("style") or ""), (1, 0, 0))
    for (_, name), (_, hides, node) in winners.items():
        # A font size of 0 on a container only closes the gaps between its children.
        if hides and not (name == "font-size" and node.css_first('* [style*="font-size"]') not in (None, node)):
            yield node, STRUCK_OUT if name.startswith("text-decoration") else HIDDEN


def _declarations(body: str | list[Node]) -> list[Declaration]:
    parts = tinycss2.parse_blocks_contents(body, skip_comments=True)
    return [part for part in parts if part.type == "declaration" and part.lower_name in HIDING]


def _rules(rules: list[Node]) -> Iterator[tuple[list[str], list[Declaration]]]:
    """The rules that hold on any screen: not those for print, narrow windows or animations."""
    for rule in rules:
        if rule.type == "qualified-rule" and (declarations := _declarations(rule.content)):
            yield _comma_separated(rule.prelude), declarations
        elif rule.type == "at-rule" and rule.content:
            on_screen = any(ANY_SCREEN.fullmatch(query) for query in _comma_separated(rule.prelude))
            if rule.lower_at_keyword == "layer" or (rule.lower_at_keyword == "media" and on_screen):
                yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True))


def _comma_separated(tokens: list[Node]) -> list[str]:
    runs = groupby(tokens, key=lambda token: token == ",")
    return [tinycss2.serialize(run).strip() for is_comma, run in runs if not is_comma]
