"""Reads the XML and HTML of course exports. Entities are off, and nothing is fetched."""

import html
import re
from html.entities import name2codepoint
from typing import TypeAlias

from lxml import etree

from ragcore.errors import ParseError
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.workspace import LimitExceeded

Element: TypeAlias = etree._Element

_MOODLE_NULL = "$@NULL@$"
_LOOSE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)(?:(\w+);)?")
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def read_xml(members: Members, name: str) -> Element:
    """The root element, with namespaces taken off the tags since they differ from version to version."""
    try:
        root = _parse(members.extract(name).read_bytes())
    except LimitExceeded:
        raise
    except ParseError as error:
        raise ParseError(f"{name} cannot be read. {error}") from error
    for element in root.iter(etree.Element):
        element.tag = str(element.tag).rpartition("}")[2]
    return root


def _parse(data: bytes) -> Element:
    # No recovery mode: what it drops silently could be the very mark that hides an item.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, huge_tree=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError:
        try:
            root = etree.fromstring(_mend(data), parser)
        except etree.XMLSyntaxError as error:
            raise ParseError("Its XML is damaged. Export the course again.") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise ParseError("It declares XML entities, which are not allowed. Export the course again.")
    return root


def _mend(data: bytes) -> bytes:
    """Real exports hold HTML's entities, bare ampersands and pasted control characters."""

    def escape(match: re.Match[bytes]) -> bytes:
        code = name2codepoint.get((match[1] or b"").decode())
        return b"&#%d;" % code if code else b"&amp;" + match[0][1:]

    return _LOOSE_AMPERSAND.sub(escape, _CONTROL.sub(b" ", data)).lstrip()


def text_of(element: Element, path: str) -> str:
    text = (element.findtext(path) or "").strip()
    return "" if text == _MOODLE_NULL else text


def title_of(element: Element, path: str = "title") -> str:
    return " ".join(text_of(element, path).split())


def fields_of(element: Element) -> dict[str, str]:
    return {str(child.tag): (child.text or "").strip() for child in element}


def plain_to_html(text: str) -> str:
    paragraphs = re.split(r"\n\s*\n", html.escape(text))
    return "\n".join("<p>" + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)


def read_html(markup: str) -> Element:
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    try:
        root = etree.fromstring(markup.encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        root = None
    return etree.Element("html") if root is None else root


def has_text(markup: str) -> bool:
    """Whether HTML holds more than pictures and embedded players."""
    return bool(html.unescape(re.sub(r"<[^<>]*>", "", markup)).strip())
