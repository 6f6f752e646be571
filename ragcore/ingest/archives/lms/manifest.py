"""A Common Cartridge's imsmanifest.xml: its resources, and where each stands in the course's outline."""

import posixpath
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import unquote

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.lms.canvas import CanvasSettings
from ragcore.ingest.archives.lms.markup import Element, title_of
from ragcore.ingest.archives.members import Members
from ragcore.ingest.archives.names import safe_path

_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"


@dataclass
class Resource:
    identifier: str
    type: str
    files: list[str]  # the main one first
    access: Access
    use: str = ""  # such as "syllabus"
    dependencies: list[str] = field(default_factory=list)
    fallback_for: str = ""  # version 1.3 repeats newer kinds of resource as plain pages
    title: str = ""
    headings: tuple[str, ...] = ()  # the titles above it, from the outermost
    in_outline: bool = False


@dataclass(eq=False)
class Material:
    name: str
    resource: Resource
    access: Access
    title: str = ""
    path: str = ""  # of its file in the export
    body: str | None = None  # HTML to take in place of that file
    links: dict[str, bool] = field(default_factory=dict)
    is_front_page: bool = False
    issued_at: datetime | None = None


def read_resources(manifest: Element, members: Members) -> list[Resource]:
    resources = []
    for number, element in enumerate(manifest.iterfind(".//resources/resource"), 1):
        hrefs = [element.get("href", ""), *(file.get("href", "") for file in element.iterfind("file"))]
        base = "".join(node.get(_XML_BASE, "") for node in [*reversed(list(element.iterancestors())), element])
        variant = element.find("variant")
        resources.append(
            Resource(
                identifier=element.get("identifier") or f"Resource {number}",
                type=element.get("type", "").lower(),
                files=list(dict.fromkeys(locate(base, href, members) for href in hrefs if href and "://" not in href)),
                access=_marked_access(element, "It"),
                use=element.get("intendeduse", "").lower(),
                dependencies=[other.get("identifierref", "") for other in element.iterfind("dependency")],
                fallback_for="" if variant is None else variant.get("identifierref", ""),
            )
        )
    return resources


def locate(base: str, href: str, members: Members) -> str:
    """Some programs write an href as a URL and others as a plain path."""
    spellings = (href, unquote(href), unquote(href.partition("?")[0].partition("#")[0]))
    names = [safe_path(posixpath.normpath(posixpath.join(base, spelling))) for spelling in spellings]
    if found := next((name for name in names if name in members), None):
        return found
    return next((name for name in members if name.casefold() == names[1].casefold()), names[0])


def _marked_access(element: Element, subject: str) -> Access:
    values = (
        value
        for metadata in (*element.iterfind("metadata"), *element.iterfind("file/metadata"))
        for value in metadata.iterfind(".//intendedEndUserRole/value")
    )
    roles = {"".join(map(str, value.itertext())).strip().lower() for value in values}
    if (roles and not roles & {"learner", "student"}) or element.get("intendeduse", "").lower() == "lessonplan":
        return withheld(f"{subject} is marked for instructors only.")
    if element.get("isvisible", "").lower() in ("false", "0"):
        return withheld(f"{subject} is hidden.")
    return OPEN


def apply_outline(manifest: Element, resources: list[Resource], canvas: CanvasSettings) -> list[tuple[str, ...]]:
    """A resource that stands in several places is titled by the first, and restricted by them all.

    Returns the titles that lead to each item whose resource is missing.
    """
    by_identifier = {resource.identifier: resource for resource in resources}
    for resource in resources:
        resource.access &= canvas.resource_access(resource.identifier)
        if preferred := by_identifier.get(resource.fallback_for):
            preferred.access &= resource.access
            by_identifier[resource.identifier] = preferred
    missing = []
    pending: list[tuple[Element, tuple[str, ...], Access]] = []
    for organization in reversed(manifest.findall(".//organizations/organization")):
        items = organization.findall("item")
        # A lone top item that holds the modules is the course itself, whatever its title.
        is_root = len(items) == 1 and organization.find("item/item/item") is not None
        pending += [(item, () if is_root else (title_of(item),), OPEN) for item in reversed(items)]
    while pending:
        item, titles, access = pending.pop()
        title = title_of(item)
        access &= _marked_access(item, f'"{title}"') & canvas.item_access(item.get("identifier", ""))
        if shown := by_identifier.get(item.get("identifierref", "")):
            shown.access &= access
            if not shown.in_outline:
                shown.title, shown.headings, shown.in_outline = title, tuple(filter(None, titles[:-1])), True
        elif item.get("identifierref"):
            missing.append(tuple(filter(None, titles)))
        pending += [(child, (*titles, title_of(child)), access) for child in reversed(item.findall("item"))]
    for resource in resources:
        if not resource.in_outline and resource.identifier in canvas.module_of:
            resource.headings, resource.in_outline = (canvas.module_of[resource.identifier],), True
    return missing
