"""Reads PowerPoint decks."""

import math
import re
from collections.abc import Iterator

from plugins.parsers.findings import Findings
from plugins.parsers.office.drawings import graphic_blocks, text_blocks
from plugins.parsers.office.slide_layout import Box, Cover, Shape, is_outside, slide_blocks
from plugins.parsers.office.word_styles import inherited
from plugins.parsers.package import Element, Package, attribute, is_true, open_package
from plugins.parsers.typography import one_line
from ragcore import Block, BlockKind, Document, ParseError, SourceFile

SHAPES = ("sp", "grpSp", "graphicFrame", "pic", "cxnSp")
TITLES = ("title", "ctrTitle")
FURNITURE = ("sldNum", "dt", "ftr", "hdr")
FRAME = "xfrm|spPr/xfrm|grpSpPr/xfrm"
HEADS_THE_REST = "count(txBody/p[r][not(pPr/@lvl>0)]) = 1 and txBody/p[2]/pPr/@lvl>0"  # they are indented below it
POINT = 12_700  # EMU


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        return _Deck(package, source).read()


def check_slide_count(count: int, source: SourceFile) -> None:
    if count > source.limits.pages:
        raise ParseError(f"This deck has {count:,} slides, and the limit is {source.limits.pages:,}. Split it.")


def deck_document(blocks: list[Block], unread: list[int], findings: Findings) -> Document:
    if unread:
        message = f"Slides with pictures and no text were not read: {', '.join(map(str, unread))}."
        remedy = "If the pictures hold text, save the deck as PDF and upload that."
        if not blocks:
            raise ParseError(f"{message} {remedy}")
        findings.warn(f"{message} {remedy}")
    return findings.document(blocks, "".join(block.text for block in blocks[:1] if block.kind is BlockKind.HEADING))


class _Deck:
    def __init__(self, package: Package, source: SourceFile) -> None:
        self.package, self.source, self.findings = package, source, Findings()
        self.part, self.root = package.main("presentation")
        self.size = [int(attribute(self.root, "sldSz", name, "0")) / POINT for name in ("cx", "cy")]
        self.templates: dict[str, tuple[Element, Element]] = {}

    def read(self) -> Document:
        links, slides = self.package.links(self.part), self.root.findall("sldIdLst/sldId")
        check_slide_count(len(slides), self.source)
        blocks, unread = [], []
        for number, entry in enumerate(slides, 1):
            part = links[entry.get("r_id")].part
            slide = self.package.xml(part)
            if not is_true(slide.get("show", "1")):
                self.findings.withhold(f"slide {number} (hidden)")
                continue
            found = _Slide(self, part, number).blocks(slide)
            if not found and slide.find(".//pic") is not None:
                unread.append(number)
            blocks += found
        return deck_document(blocks, unread, self.findings)

    def template(self, slide_part: str) -> tuple[Element, ...]:
        """A slide's layout and master."""
        layout = self.package.linked(slide_part, "slideLayout")
        if layout and layout not in self.templates:
            self.templates[layout] = (self.package.xml(layout), self.package.linked_xml(layout, "slideMaster"))
        return self.templates.get(layout, ())


class _Slide:
    def __init__(self, deck: _Deck, part: str, number: int) -> None:
        self.deck, self.part, self.number, self.findings = deck, part, number, deck.findings
        self.links = deck.package.links(part)
        self.template = deck.template(part)

    def blocks(self, slide: Element) -> list[Block]:
        if any(link.kind == "comments" for link in self.links.values()):
            self.findings.withhold(f"comments on slide {self.number}")
        notes = []
        for shape in self.deck.package.linked_xml(self.part, "notesSlide").iter("sp"):
            if _role(shape) in (*FURNITURE, "sldImg") or not any((text.text or "").strip() for text in shape.iter("t")):
                continue
            if self.deck.source.include_notes:
                notes += text_blocks(shape.find("txBody"), self.findings)
            else:
                self.findings.withhold(f"speaker notes of slide {self.number}")
        return slide_blocks(list(self._shapes(slide.find("cSld/spTree"))), notes, self.number, self.findings)

    def _shapes(self, group: Element) -> Iterator[Shape]:
        for node in group.xpath("*|AlternateContent/*/*"):
            if node.tag not in SHAPES or _role(node) in FURNITURE:
                continue
            models = self._models(node)
            box = _box(next((model for model in (node, *models) if model.xpath(FRAME)), node))
            is_parked = is_outside(box, self.deck.size) and node.find(".//t") is not None
            if is_parked or is_true(attribute(node, "*/cNvPr", "hidden")):
                self.findings.withhold(f"hidden shapes on slide {self.number}")
            elif node.tag == "grpSp":
                yield from self._shapes(node)
            else:
                styles = [style for model in models for style in model.findall("txBody/lstStyle")]
                styles += self.template[1].findall("txStyles/bodyStyle") if models and _role(node) not in TITLES else []
                looks = [*node.xpath("txBody/p[1]/r[1]/rPr"), *(r for s in styles for r in s.findall("lvl1pPr/defRPr"))]
                yield Shape(
                    box,
                    self._content(node, styles),
                    is_title=_role(node) in TITLES,
                    cover=self._cover(node),
                    bold=is_true(inherited(looks, ".", "b")) or node.xpath(HEADS_THE_REST),
                    size=int(inherited(looks, ".", "sz") or 1800) / 100,
                    centred=attribute(node, "txBody/p/pPr", "algn") == "ctr",
                    middled=attribute(node, "txBody/bodyPr", "anchor") == "ctr",
                )

    def _content(self, node: Element, styles: list[Element]) -> list[Block]:
        if node.tag == "pic" and (title := one_line(attribute(node, "*/cNvPr", "title"))):
            return [Block(BlockKind.PARAGRAPH, title)]
        if (graphic := node.find("graphic/graphicData")) is not None:
            return list(graphic_blocks(graphic, self.deck.package, self.links, self.findings))
        return text_blocks(node.find("txBody"), self.findings, styles)

    def _cover(self, node: Element) -> Cover:
        outline = attribute(node, "spPr/prstGeom", "prst", "rect")
        if node.tag == "cxnSp" or outline == "line":
            return Cover.LINE
        if node.tag == "pic":
            picture = self.links.get(attribute(node, "blipFill/blip", "r_embed"))
            return Cover.OPAQUE if picture and picture.part.lower().endswith(("jpg", "jpeg")) else Cover.PARTLY
        filled = node.xpath("spPr[solidFill|gradFill|pattFill]|self::*[@useBgFill='1']|style/fillRef[@idx>0]")
        if not filled or node.xpath("spPr/noFill|spPr/solidFill//alpha[@val<90000]"):
            return Cover.NONE
        is_plain = re.search("(?i)rect|ellipse|process", outline) and not node.xpath("spPr/custGeom|spPr/xfrm[@rot!=0]")
        return Cover.OPAQUE if is_plain and not node.xpath("spPr/gradFill//alpha") else Cover.PARTLY

    def _models(self, shape: Element) -> list[Element]:
        """The placeholders of the layout and the master from which it inherits."""
        if not _role(shape) or not self.template:
            return []
        layout, master = self.template
        index, role = attribute(shape, "*/nvPr/ph", "idx"), "title" if _role(shape) in TITLES else "body"
        models = [
            model for model in layout.iter("sp") if _role(model) and attribute(model, "*/nvPr/ph", "idx") == index
        ]
        return models + [model for model in master.iter("sp") if _role(model) == role]


def _role(shape: Element) -> str:
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _box(shape: Element) -> Box:
    """A group gives its members coordinates of its own."""
    spans = []
    for position, extent in (("x", "cx"), ("y", "cy")):
        frame = next(iter(shape.xpath(FRAME)), None)
        start, length = float(attribute(frame, "off", position, "0")), float(attribute(frame, "ext", extent, "0"))
        for group in reversed(shape.xpath("ancestor::grpSp/grpSpPr/xfrm[off and ext and chOff and chExt]")):
            scale = float(group.find("ext").get(extent)) / (float(group.find("chExt").get(extent)) or math.inf) or 1
            start -= float(group.find("chOff").get(position))
            start, length = float(group.find("off").get(position)) + start * scale, length * scale
        spans.append((start / POINT, (start + length) / POINT))
    return tuple(spans)
