"""Removes from a page what its reader would not see."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from plugins.parsers.typography import STRUCK_OUT

NOT_CONTENT = (
    'script:not([type^="math/tex"]), style, noscript, iframe, noembed, noframes, title, select, datalist, rp, rt, '
    'audio, video, nav, [role="navigation"], [role="search"], .katex-html, .mw-editsection, .headerlink, .anchor-link, '
    ".mw-portlet, .mw-jump-link, .mw-footer, .mw-indicators, .mw-logo, .printfooter, .catlinks, .skip-link"
)
MARKED_HIDDEN = '[hidden], [aria-hidden="true"], template, dialog:not([open]), .hidden, .hide, .d-none, .is-hidden'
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
HIDDEN = "hidden elements"
Priority = tuple[bool, int, int, int]  # !important, inline, ids, classes


def prune(tree: LexborHTMLParser, stylesheets: str = "", include_notes: bool = False) -> list[str]:
    """Returns the names of what was withheld."""
    css = stylesheets + "\n".join(node.text() for node in tree.css('style:not([media="print"])'))
    # Nodes are only unlinked, so those found beneath one that is already gone stay valid.
    for node in tree.css(NOT_CONTENT):
        node.decompose(recursive=False)
    unseen = [(node, HIDDEN) for node in tree.css(MARKED_HIDDEN)]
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
        if node.tag == "template" or node.text().strip():
            withheld.append(name)
        if node.tag in ("td", "th"):  # its place keeps the later cells under their columns
            for child in list(node.iter(include_text=True)):
                child.decompose(recursive=False)
        else:
            node.decompose(recursive=False)
    if tree.root and any(node.is_comment_node for node in tree.root.traverse(include_text=True)):
        withheld.append("comments")
    return list(dict.fromkeys(withheld))


def _is_formula_for_screen_readers(node: LexborNode) -> bool:
    return "mathml" in (node.attributes.get("class") or "").lower() and [child.tag for child in node.iter()] == ["math"]


def _hidden_by_style(tree: LexborHTMLParser, css: str) -> Iterator[tuple[LexborNode, str]]:
    winners: dict[tuple[int, str], tuple[Priority, bool, LexborNode]] = {}

    def apply(nodes: list[LexborNode], declarations: list[tuple[str, str]], rank: tuple[int, int, int]) -> None:
        for name, value in declarations:
            priority = ("!important" in value, *rank)
            hides = bool(re.fullmatch(HIDING[name], value.replace("!important", "").strip()))
            for node in nodes:
                if (node.mem_id, name) not in winners or priority >= winners[node.mem_id, name][0]:
                    winners[node.mem_id, name] = (priority, hides, node)

    for selectors, body in _rules(css):
        for selector in selectors.split(",") if (declarations := _declarations(body)) else ():
            try:
                nodes = tree.css(selector) if selector.strip() and "::" not in selector else []
            except SelectolaxError:
                continue  # browsers skip a selector that they do not know, too
            apply(nodes, declarations, (0, selector.count("#"), len(re.findall(r"[.\[:]", selector))))
    for node in tree.css("[style]"):
        apply([node], _declarations(node.attributes.get("style") or ""), (1, 0, 0))
    for (_, name), (_, hides, node) in winners.items():
        # A font size of 0 on a container only closes the gaps between its children.
        if hides and not (name == "font-size" and node.css_first('* [style*="font-size"]') not in (None, node)):
            yield node, STRUCK_OUT if name.startswith("text-decoration") else HIDDEN


def _declarations(body: str) -> list[tuple[str, str]]:
    pairs = (declaration.partition(":") for declaration in body.lower().split(";"))
    return [(name.strip(), value) for name, _, value in pairs if name.strip() in HIDING]


def _rules(css: str) -> Iterator[tuple[str, str]]:
    """The rules that hold on any screen: not those for print, narrow windows or animations."""
    pieces = re.split(r"([{}])", re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", css, flags=re.DOTALL))
    preludes: list[str] = []
    for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
        if brace == "{":
            preludes.append(text.rpartition(";")[2].strip())
        elif preludes:
            selectors = preludes.pop()
            always = all(re.fullmatch(r"@media\s+(only\s+)?(screen|all)|@layer.*", outer) for outer in preludes)
            if always and not selectors.startswith("@"):
                yield selectors, text
