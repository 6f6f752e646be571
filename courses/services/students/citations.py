"""Signed, expiring links to a quotation. A link gives no rights: visibility is checked when it is opened."""

import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core import signing
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

import ragcore
from courses import access
from courses.models import Course, Material, MaterialVersion, Passage
from courses.services.students import class_links
from courses.services.students.addresses import identified
from courses.services.students.links import class_link_is_gone, site_origin
from ragcore import AskcourseError
from ragcore.values.answer import Link, Reference

PATH = "sources"
_OPENING = 12  # characters by which a quote is looked for; its length and checksum then confirm it
_MOST_QUOTED = 50
_MOST_OTHERS = 10
_SALT = "askcourse.citation"


class SourceGone(AskcourseError):
    """The link is wrong or too old, or its material may no longer be shown."""


class Mark(NamedTuple):
    """A quote and its place, in few enough characters for an address."""

    opening: str
    length: int
    checksum: int
    place: int | None = None  # a checksum of its locator; the links of release 0.1.0 have none

    @classmethod
    def of(cls, reference: Reference) -> "Mark":
        text = reference.text
        return cls(text[:_OPENING], len(text), _checksum(text), _checksum(str(reference.locator)))

    def is_at(self, locator: ragcore.Locator) -> bool:
        return self.place in (None, _checksum(str(locator)))

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        start = -1
        while (start := text.find(self.opening, start + 1)) >= 0:
            if _checksum(text[start : start + self.length]) == self.checksum:
                yield start, start + self.length


@dataclass(frozen=True)
class Source:
    material: Material
    version: MaterialVersion
    page: int | None
    mark: Mark
    others: Sequence[Mark]  # the answer's other quotes from this material


def linker(origin: str = "", cited: Sequence[Reference] = ()) -> Link:
    def link(reference: Reference) -> str:
        others = [Mark.of(other) for other in cited if other.source == reference.source and other != reference]
        return _signed([reference.source, reference.locator.page, *Mark.of(reference), *others[:_MOST_OTHERS]], origin)

    return link


def renewed(references: Sequence[dict[str, Any]], visible: Collection[int], origin: str) -> list[dict[str, Any]]:
    """Those of a kept answer's references whose versions are visible, with links that last from now."""
    facts = map(_facts, references)
    kept = [(reference, own) for reference, own in zip(references, facts, strict=True) if own[0] in visible]
    return identified([one | {"url": _signed(own, origin)} for one, own in kept], [own[0] for _, own in kept])


def ending_with(class_link: int | None, answer: dict[str, Any], origin: str) -> dict[str, Any]:
    """The answer, with links that work only for as long as this class link does."""
    if not class_link:
        return answer
    return answer | {
        part: [one | {"url": _signed({"class_link": class_link, "facts": _facts(one)}, origin)} for one in answer[part]]
        for part in ("citations", "related")
    }


def _facts(reference: Mapping[str, Any]) -> list[Any]:
    return signing.loads(reference["url"].split("/")[-2], salt=_SALT)


def _signed(facts: object, origin: str) -> str:
    return f"{site_origin(origin)}/{PATH}/{signing.dumps(facts, salt=_SALT)}/#quote"


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def open_source(token: str, user: access.User) -> Source:
    try:
        age = timedelta(hours=settings.ASKCOURSE_LINK_HOURS)
        facts = signing.loads(token, salt=_SALT, max_age=age)
    except signing.SignatureExpired:
        raise SourceGone(_("This link has expired. Ask the question again for a new one.")) from None
    except signing.BadSignature:
        raise SourceGone(_("This link is not valid. Check that all of it was copied.")) from None
    if isinstance(facts, dict):
        if not class_links.open_link(pk=facts["class_link"]):
            raise SourceGone(class_link_is_gone())
        facts = facts["facts"]
    version_id, page, *quotes = facts
    as_staff = access.visible_materials(access.Caller(staff=True)).filter(course__in=access.staffed_courses(user))
    for visible in (access.visible_materials(access.STUDENT), as_staff):
        material = (
            visible.filter(current=version_id).select_related("course", "current").defer("current__document").first()
        )
        if material and material.current:
            return Source(material, material.current, page, Mark(*quotes[:4]), [Mark(*one) for one in quotes[4:]])
    raise SourceGone(_("This material has been changed or is no longer available. Ask the question again."))


def indexed_passages() -> QuerySet[Passage]:
    """Of every course: the passages of current versions, as its active index cuts them."""
    return Passage.objects.filter(
        version__material__current=F("version"), chunking=F("version__material__course__active_build__chunking")
    )


def quoted_passages(course: Course, cited: Sequence[Mapping[str, Any]]) -> list[ragcore.Passage]:
    """The passages that an answer's citations were taken from."""
    if not cited:
        return []
    holds_one = Q()
    for citation in cited:
        holds_one |= Q(version__material__name=citation["material"], text__contains=citation["quote"])
    passages = indexed_passages().filter(holds_one, version__material__course=course).order_by("pk")
    return [passage.as_value() for passage in passages[:_MOST_QUOTED]]
