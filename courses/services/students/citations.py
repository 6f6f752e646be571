"""Signed, expiring links to a quotation. A link gives no rights: visibility is checked when it is opened."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core import signing
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

import ragcore
from courses import access
from courses.models import Course, Material, MaterialVersion, Passage
from courses.services.students.links import site_origin
from ragcore import AskcourseError
from ragcore.values.answer import Link, Reference

PATH = "sources"
SURROUNDING_PASSAGES = 10
_OPENING = 12  # characters by which a quote is looked for; its length and checksum then confirm it
_MOST_QUOTED = 50
_SALT = "askcourse.citation"


class SourceGone(AskcourseError):
    """The link is wrong or too old, or its material may no longer be shown."""


@dataclass(frozen=True)
class Shown:
    passage: ragcore.Passage
    quote: tuple[int, int]  # where the quote starts and ends in it; an empty span if it is elsewhere


@dataclass(frozen=True)
class Source:
    material: Material
    version: MaterialVersion
    page: int | None
    opening: str
    length: int
    checksum: int


def linker(origin: str = "") -> Link:
    start = site_origin(origin)

    def link(reference: Reference) -> str:
        text = reference.text
        facts = [reference.source, reference.locator.page, text[:_OPENING], len(text), _checksum(text)]
        return f"{start}/{PATH}/{signing.dumps(facts, salt=_SALT)}/#quote"

    return link


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def open_source(token: str, user: access.User) -> Source:
    try:
        version_id, *quote = signing.loads(token, salt=_SALT, max_age=timedelta(hours=settings.ASKCOURSE_LINK_HOURS))
    except signing.SignatureExpired:
        raise SourceGone(_("This link has expired. Ask the question again for a new one.")) from None
    except signing.BadSignature:
        raise SourceGone(_("This link is not valid. Check that all of it was copied.")) from None
    as_staff = access.visible_materials(access.Caller(staff=True)).filter(course__in=access.staffed_courses(user))
    for visible in (access.visible_materials(access.STUDENT), as_staff):
        material = (
            visible.filter(current=version_id).select_related("course", "current").defer("current__document").first()
        )
        if material and material.current:
            return Source(material, material.current, *quote)
    raise SourceGone(_("This material has been changed or is no longer available. Ask the question again."))


def indexed_passages() -> QuerySet[Passage]:
    """Of every course: the passages of current versions, as its active index cuts them."""
    return Passage.objects.filter(
        version__material__current=F("version"), chunking=F("version__material__course__active_build__chunking")
    )


def surroundings(source: Source) -> Sequence[Shown]:
    """The passages around the quote; or, if it cannot be found, around the start of its page."""
    passages = indexed_passages().filter(version=source.version).order_by("number")
    matches = [
        (passage, start)
        for passage in passages.filter(text__contains=source.opening)
        if (start := _find(source, passage.text)) >= 0
    ]
    quoted, start = next((m for m in matches if _on_page(m[0], source.page)), matches[0] if matches else (None, 0))
    centre = quoted or next((passage for passage in passages.iterator() if _on_page(passage, source.page)), None)
    middle = centre.number if centre else 0
    around = passages.filter(number__range=(middle - SURROUNDING_PASSAGES, middle + SURROUNDING_PASSAGES))
    return [Shown(near.as_value(), (start, start + source.length) if near == quoted else (0, 0)) for near in around]


def quoted_passages(course: Course, cited: Sequence[Mapping[str, Any]]) -> list[ragcore.Passage]:
    """The passages that an answer's citations were taken from."""
    if not cited:
        return []
    holds_one = Q()
    for citation in cited:
        holds_one |= Q(version__material__name=citation["material"], text__contains=citation["quote"])
    passages = indexed_passages().filter(holds_one, version__material__course=course).order_by("pk")
    return [passage.as_value() for passage in passages[:_MOST_QUOTED]]


def _on_page(passage: Passage, page: int | None) -> bool:
    return any(sentence.locator.page == page for sentence in passage.as_value().sentences)


def _find(source: Source, text: str) -> int:
    start = text.find(source.opening)
    while start >= 0 and _checksum(text[start : start + source.length]) != source.checksum:
        start = text.find(source.opening, start + 1)
    return start
