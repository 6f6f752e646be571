"""Canvas's pages and files that are in no module or list, which students reach only through links."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus

from ragcore.ingest.archives.access import Access, most_open, withheld
from ragcore.ingest.archives.lms.canvas import FILES_FOLDER, PAGES_FOLDER, CanvasSettings
from ragcore.ingest.archives.lms.manifest import Material
from ragcore.ingest.archives.lms.markup import Element, read_html
from ragcore.ingest.archives.names import safe_path

_LINK = re.compile(r"(?:\$|%24)(?:IMS[-_]CC[-_]FILEBASE(?:\$|%24)|(WIKI_REFERENCE)(?:\$|%24)/\w+)/([^?#]+)")
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NO_WAY_IN = "no module or visible page leads to it."


def links_in(markup: str) -> dict[str, bool]:
    """The files and pages that it links to or embeds, each with whether a reader can see the link."""
    links: dict[str, bool] = {}
    pending = [(read_html(markup), True)]
    while pending:
        element, seen = pending.pop()
        seen = seen and _is_seen(element)
        for link in filter(None, map(_LINK.search, element.values())):
            folder = PAGES_FOLDER if link[1] else FILES_FOLDER
            for decode in (unquote, unquote_plus):  # a plus sign may stand for itself or for a space
                target = folder + safe_path(decode(link[2]))
                links[target] = seen or links.get(target, False)
        pending += [(child, seen) for child in element.iterchildren("*")]
    return links


def _is_seen(element: Element) -> bool:
    # Deleting a link's text in Canvas's editor can leave the link behind.
    is_empty_link = element.tag == "a" and not len(element) and not (element.text or "").strip()
    return not (is_empty_link or "hidden" in element.attrib or _UNSEEN.search(element.get("style", "")))


def restrict_to_links(materials: list[Material], settings: CanvasSettings) -> None:
    """What students can find only through links is as hidden as the pages that lead to it."""
    if settings.pages_tab_hidden:
        _restrict_pages(materials, settings)
    files = [material for material in materials if _is_loose_file(material) or _is_link_only(material, settings)]
    ways_in = defaultdict(list)
    for material in set(materials) - set(files):
        for link, seen in material.links.items():
            ways_in[link].append(material.access if seen else withheld("The link cannot be seen."))
    for file in files:
        access = most_open(ways) if (ways := ways_in.get(file.path)) else None
        if access and not access.reasons:
            file.access &= access
        elif _is_link_only(file, settings):
            file.access &= withheld("The file is hidden but for links to it, and no visible page has one.")
        elif access:
            file.access &= withheld("Only withheld pages or hidden links lead to it.")
        elif settings.files_tab_hidden:
            file.access &= withheld(f"The course's Files tab is hidden, and {_NO_WAY_IN}")


def _restrict_pages(materials: list[Material], settings: CanvasSettings) -> None:
    """Follows links outwards from the modules, the home page, the syllabus and the assignments."""
    pages = [material for material in materials if _is_loose_page(material, settings)]
    by_name = {name: page for page in pages for name in _names_in_links(page)}
    reached: dict[Material, Access] = {}
    pending = [
        (material, material.access)
        for material in materials
        if not (_is_loose_page(material, settings) or _is_loose_file(material) or _is_link_only(material, settings))
    ]
    while pending:
        source, way = pending.pop()
        for page in (by_name[link] for link, seen in source.links.items() if seen and link in by_name):
            if not way.reasons and (page not in reached or most_open([reached[page], way]) != reached[page]):
                reached[page] = way
                pending.append((page, way & page.access))
    for page in pages:
        page.access &= reached.get(page, withheld(f"The course's Pages tab is hidden, and {_NO_WAY_IN}"))


def _names_in_links(page: Material) -> Iterable[str]:
    """Older exports link to a page by its address, and newer ones by its identifier."""
    return posixpath.splitext(page.path)[0], PAGES_FOLDER + page.resource.identifier


def _is_loose_page(material: Material, settings: CanvasSettings) -> bool:
    is_home = material.is_front_page and settings.opens_on_front_page
    return material.path.startswith(PAGES_FOLDER) and not material.resource.in_outline and not is_home


def _is_loose_file(material: Material) -> bool:
    return material.path.startswith(FILES_FOLDER) and not material.resource.in_outline


def _is_link_only(material: Material, settings: CanvasSettings) -> bool:
    return settings.is_link_only(material.resource.identifier, material.path)
