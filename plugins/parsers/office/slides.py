"""Reads PowerPoint decks."""

from collections.abc import Iterator
from dataclasses import replace

from plugins.parsers.findings import Findings
from plugins.parsers.office.drawings import graphic_blocks, text_blocks
from plugins.parsers.package import Element, Package, attribute, is_true, open_package
from plugins.parsers.typography import one_line
from ragcore import Block, BlockKind, Document, Locator, ParseError, SourceFile

SHAPES = ("sp", "grpSp", "graphicFrame", "pic")
TITLES = ("title", "ctrTitle")
FURNITURE = ("sldNum", "dt", "ftr", "hdr")
ROW_HEIGHT = 150_000  # EMU, 4 mm: shapes whose tops are nearer than this are read from left to right


def read(source: SourceFile) -> Document:
    with open_package(source) as package:
        return _Deck(package, source).read()


class _Deck:
    def __init__(self, package: Package, source: SourceFile) -> None:
        self.package, self.source, self.findings = package, source, Findings()
        self.part, self.root = package.main("presentation")
        self.templates: dict[str, tuple[Element, Element]] = {}

    def read(self) -> Document:
        links, slides = self.package.links(self.part), self.root.findall("sldIdLst/sldId")
        if len(slides) > (limit := self.source.limits.pages):
            raise ParseError(f"This deck has {len(slides):,} slides, and the limit is {limit:,}. Split it.")
        blocks, unread = [], []
        for number, entry in enumerate(slides, 1):
            part = links[entry.get("r_id")].part
            slide = self.package.xml(part)
            if not is_true(slide.get("show", "1")):
                self.findings.withhold(f"slide {number} (hidden)")
                continue
            found = list(_Slide(self, part, number).blocks(slide))
            if not found and slide.find(".//pic") is not None:
                unread.append(str(number))
            blocks += [replace(block, locator=Locator(slide=number)) for block in found]
        if unread:
            message = f"Slides with pictures and no text were not read: {', '.join(unread)}."
            remedy = "If the pictures hold text, save the deck as PDF and upload that."
            if not blocks:
                raise ParseError(f"{message} {remedy}")
            self.findings.warn(f"{message} {remedy}")
        opening = [block.text for block in blocks[:1] if block.kind is BlockKind.HEADING]
        return self.findings.document(blocks, "".join(opening))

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

    def blocks(self, slide: Element) -> Iterator[Block]:
        yield from self._shapes(slide.find("cSld/spTree"))
        if any(link.kind == "comments" for link in self.links.values()):
            self.findings.withhold(f"comments on slide {self.number}")
        for shape in self.deck.package.linked_xml(self.part, "notesSlide").iter("sp"):
            if _role(shape) in (*FURNITURE, "sldImg") or not any((text.text or "").strip() for text in shape.iter("t")):
                continue
            if self.deck.source.include_notes:
                yield from text_blocks(shape.find("txBody"), self.findings)
            else:
                self.findings.withhold(f"speaker notes of slide {self.number}")

    def _shapes(self, group: Element) -> Iterator[Block]:
        for shape in _in_reading_order(group):
            if is_true(attribute(shape, "*/cNvPr", "hidden")) or (group.tag == "spTree" and self._is_outside(shape)):
                self.findings.withhold(f"hidden shapes on slide {self.number}")
            elif shape.tag == "grpSp":
                yield from self._shapes(shape)
            elif shape.tag == "graphicFrame":
                for graphic in shape.findall("graphic/graphicData"):
                    yield from graphic_blocks(graphic, self.deck.package, self.links, self.findings)
            elif shape.tag == "pic":
                if title := one_line(attribute(shape, "*/cNvPr", "title")):
                    yield Block(BlockKind.PARAGRAPH, title)
            elif _role(shape) in TITLES:
                if title := " ".join(block.text for block in text_blocks(shape.find("txBody"), self.findings)):
                    yield Block(BlockKind.HEADING, one_line(title), level=1)
            elif _role(shape) not in FURNITURE:
                yield from text_blocks(shape.find("txBody"), self.findings, self._list_styles(shape))

    def _is_outside(self, shape: Element) -> bool:
        """Text parked beside the slide is never shown."""
        left, top, width, height = _box(shape)
        right, bottom = (int(attribute(self.deck.root, "sldSz", name, "0")) for name in ("cx", "cy"))
        beyond = right and bottom and (left >= right or top >= bottom or left + width < 0 or top + height < 0)
        return bool(beyond) and shape.find(".//t") is not None

    def _list_styles(self, shape: Element) -> list[Element]:
        if not _role(shape) or not self.template:
            return []
        layout, master = self.template
        index = attribute(shape, "*/nvPr/ph", "idx")
        models = [
            model for model in layout.iter("sp") if _role(model) and attribute(model, "*/nvPr/ph", "idx") == index
        ]
        models += [model for model in master.iter("sp") if _role(model) == "body"]
        styles = [style for model in models for style in model.findall("txBody/lstStyle")]
        return styles + master.findall("txStyles/bodyStyle")


def _role(shape: Element) -> str:
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _box(shape: Element) -> tuple[int, ...]:
    frame = next(iter(shape.xpath("xfrm|spPr/xfrm|grpSpPr/xfrm")), None)
    names = (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
    return tuple(int(float(attribute(frame, tag, name, "0"))) for tag, name in names)


def _in_reading_order(group: Element) -> list[Element]:
    """The title, the layout's placeholders in their order, then loose shapes from the top down."""
    shapes = [shape for shape in group.xpath("*|AlternateContent/*/*") if shape.tag in SHAPES]
    rows: list[list[Element]] = []
    for shape in sorted((shape for shape in shapes if not _role(shape)), key=lambda shape: _box(shape)[1]):
        if not rows or _box(shape)[1] - _box(rows[-1][0])[1] > ROW_HEIGHT:
            rows.append([])
        rows[-1].append(shape)
    placeholders = sorted(filter(_role, shapes), key=lambda shape: _role(shape) not in TITLES)
    return placeholders + [shape for row in rows for shape in sorted(row, key=_box)]
