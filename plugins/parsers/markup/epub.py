"""Reads EPUB books, chapter by chapter in reading order."""

import re
from functools import cache

from plugins.parsers.findings import Damaged, Findings
from plugins.parsers.markup.html import decode_page, read_markup
from plugins.parsers.package import Package, attribute, open_package, resolve
from plugins.parsers.typography import one_line
from ragcore import Block, Document, ParseError, SourceFile, decode_text

STYLESHEET = re.compile(r"""<link\b[^>]*?href=["']([^"']+\.css)["']""", re.IGNORECASE)


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        listing = attribute(package.xml("META-INF/container.xml"), ".//rootfile", "full-path")
        book = package.xml(listing)
        items = {item.get("id"): item for item in book.findall("manifest/item")}
        order = [entry.get("idref") for entry in book.findall("spine/itemref")]
        spine = [items[identifier] for identifier in order if identifier in items and items[identifier].get("href")]
        if len(spine) < len(order):
            raise Damaged("a chapter is missing from the book's listing")
        chapters = [resolve(listing, item.get("href")) for item in spine if "html" in item.get("media-type", "html")]
        _refuse_if_locked(package, chapters)

        @cache
        def stylesheet(part: str) -> str:
            return decode_text(package.read(part))[0] if part in package else ""

        findings = Findings()
        blocks: list[Block] = []
        for chapter in dict.fromkeys(chapters):
            markup, warnings = decode_page(package.read(chapter), source.language)
            styles = [stylesheet(resolve(chapter, link)) for link in STYLESHEET.findall(markup)]
            page = read_markup(markup, styles)
            blocks += page.blocks
            findings.withhold(*page.withheld)
            for warning in warnings:
                findings.warn(warning)
        return findings.document(blocks, one_line(book.findtext("metadata//title", "")))


def _refuse_if_locked(package: Package, chapters: list[str]) -> None:
    if "META-INF/encryption.xml" in package:  # often it lists only fonts
        references = package.xml("META-INF/encryption.xml").iter("CipherReference")
        if any(resolve("", reference.get("URI", "")) in chapters for reference in references):
            raise ParseError("This e-book is locked with DRM. Ask its publisher for a copy without DRM.")
