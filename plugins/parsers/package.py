"""Safe access to the ZIP of XML parts that Office files and e-books are."""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn
from urllib.parse import unquote

from lxml import etree

from plugins.parsers.findings import Damaged
from ragcore import ParseError, SourceFile

Element = Any  # lxml publishes no types
MEGABYTE = 1024 * 1024
PASSWORD = "This file is protected by a password. Save a copy without one and upload that."
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


class Link(NamedTuple):
    kind: str
    part: str


class Links(dict[str, Link]):
    def __missing__(self, identifier: str) -> NoReturn:
        raise Damaged(f"the link {identifier} leads nowhere")


class Package:
    def __init__(self, archive: zipfile.ZipFile, source: SourceFile) -> None:
        entries, self._limits = archive.infolist(), source.limits
        if len(entries) > self._limits.archive_entries:
            raise ParseError(
                f"This file has {len(entries):,} parts, and the limit is {self._limits.archive_entries:,} entries. "
                "Split it into smaller files."
            )
        # zipfile never yields more than an entry declares, so the declared sizes can be relied on.
        self._check_size(sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise ParseError(PASSWORD)
        self._archive, self._bytes_read = archive, 0
        self._entries = {unquote(entry.filename).replace("\\", "/").lower(): entry for entry in entries}

    def _check_size(self, size: int) -> None:
        if size > self._limits.unpacked_bytes:
            raise ParseError(
                f"This file unpacks to more than the limit of {self._limits.unpacked_bytes / MEGABYTE:,g} MB. "
                "Split it, or remove its largest pictures and videos."
            )

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        if not (entry := self._entries.get(part.lower())):
            raise Damaged(f"the part {part} is missing")
        self._bytes_read += entry.file_size  # one part can be referred to any number of times
        self._check_size(self._bytes_read)
        with _as_damage(*ZIP_DAMAGE):
            return self._archive.read(entry)

    def xml(self, part: str) -> Element:
        """Namespaces are dropped, since they differ between versions of a format. `r:id` becomes `r_id`."""
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        with _as_damage(etree.XMLSyntaxError):
            root = etree.fromstring(self.read(part), parser)
        if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
            raise ParseError("This file declares XML entities, which are not read. Save it again from its program.")
        for element in root.iter(etree.Element):
            element.tag = element.tag.rpartition("}")[2]
            for name, value in element.items():
                namespace, _, local = name.rpartition("}")
                if namespace:
                    element.set(f"r_{local}" if namespace.endswith("/relationships") else local, value)
        # The same content twice, for newer and older programs.
        for alternatives in list(root.iter("AlternateContent")):
            del alternatives[1:]
        return root

    def links(self, part: str) -> Links:
        """The parts that a part refers to, by id. Those outside the file are left out."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return Links(
            (link.get("Id"), Link(link.get("Type", "").rpartition("/")[2], resolve(part, link.get("Target", ""))))
            for link in (self.xml(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        )

    def linked(self, part: str, kind: str) -> str:
        return next((link.part for link in self.links(part).values() if link.kind == kind), "")

    def linked_xml(self, part: str, kind: str) -> Element:
        """An empty element where there is no such part."""
        return self.xml(found) if (found := self.linked(part, kind)) else etree.Element("absent")

    def main(self, root_tag: str) -> tuple[str, Element]:
        part = self.linked("", "officeDocument")
        if (root := self.xml(part)).tag != root_tag:
            raise Damaged(f"the main part is no {root_tag}")
        return part, root


@contextmanager
def open_package(source: SourceFile) -> Iterator[Package]:
    with _as_damage(*ZIP_DAMAGE):
        archive = zipfile.ZipFile(source.path)
    with archive:
        yield Package(archive, source)


@contextmanager
def _as_damage(*errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise Damaged(error) from error


def resolve(part: str, target: str) -> str:
    target = unquote(target.partition("#")[0]).replace("\\", "/")
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), target)).lstrip("/")


def attribute(element: Element, path: str, name: str = "val", default: str = "") -> str:
    found = element.find(path) if element is not None else None
    return default if found is None else found.get(name, default)


def is_true(value: str | None) -> bool:
    return value in ("1", "true", "on")


def switch(element: Element, path: str) -> bool | None:
    """A property that is on by being there, unless its value says otherwise."""
    found = element.find(path) if element is not None else None
    return None if found is None else is_true(found.get("val", "1"))
