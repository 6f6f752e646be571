"""Pages and files that are in no list or module, which students reach only through links."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from plugins.sources.lms import addresses_in
from ragcore import Access, SourceItem, most_open

_VERIFIER = re.compile(r"(?<=[?&;])verifier=[\w.%-]*")


@dataclass(frozen=True, eq=False)
class Node:
    item: SourceItem
    targets: Sequence[str] = ()  # what links and module items call it
    links: Mapping[str, bool] = field(default_factory=dict)  # each target, and whether a reader can see the link
    unlisted: str = ""  # why students cannot find it but through a link
    follows_links: bool = False  # a file that was uploaded into a page is as hidden as that page


def without_verifiers(markup: str) -> str:
    """Canvas adds one to each link to a file, and it opens the file to anyone."""
    return _VERIFIER.sub("", markup)


def links_in(markup: str, course_address: str) -> dict[str, bool]:
    course = urlsplit(course_address)
    pattern = re.compile(
        rf"(?:https?://{re.escape(course.netloc)})?"
        rf"(?:(?:/courses/\d+)?/files/(\d+)|{re.escape(course.path)}/(?:pages|wiki)/([^/?#]+))"
    )
    links: dict[str, bool] = {}
    for address, is_seen in addresses_in(markup):
        if match := pattern.match(address):
            target = f"File/{match[1]}" if match[1] else f"Page/{unquote(match[2])}"
            links[target] = is_seen or links.get(target, False)
    return links


def follow_links(nodes: Sequence[Node]) -> list[Node]:
    """What students can find only through links is as hidden as the pages that lead to it."""
    linked = {target for node in nodes for target in node.links}
    doubts = {node: doubt for node in nodes if (doubt := _doubt(node, linked))}
    by_target = {target: node for node in doubts for target in node.targets}
    ways: dict[Node, Access] = {}
    pending = [(node, node.item.access) for node in nodes if node not in doubts]
    while pending:
        source, way = pending.pop()
        for node in (by_target[link] for link, is_seen in source.links.items() if is_seen and link in by_target):
            if not way.reasons and (node not in ways or most_open([ways[node], way]) != ways[node]):
                ways[node] = way
                pending.append((node, way & node.item.access))
    ways = {node: Access((doubt,)) for node, doubt in doubts.items()} | ways
    return [replace(n, item=replace(n.item, access=n.item.access & ways.get(n, Access()))) for n in nodes]


def _doubt(node: Node, linked: set[str]) -> str:
    if node.unlisted:
        return f"{node.unlisted}, and no module or visible page leads to it."
    is_embedded = node.follows_links and not linked.isdisjoint(node.targets)
    return "Only withheld pages or hidden links lead to it." if is_embedded else ""
