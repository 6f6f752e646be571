"""The approved answers that a caller may be given now. Nothing here waits for a job."""

import functools
import itertools
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Case, F, QuerySet, When

from courses.access import Caller, timely
from courses.models import Course, MaterialVersion
from courses.models.answers import ApprovedAnswer, ApprovedSource
from courses.storage.quotations import VersionText
from ragcore import Locator
from ragcore.text.question_keys import normalised
from ragcore.values.answer import Reference
from ragcore.values.approved import Approved

_SOURCE = {
    "source": F("sources"),
    "version": F("sources__material__current"),
    "title": F("sources__material__title"),
    "own_title": F("sources__material__current__title"),
    **{column: F(f"sources__{column}") for column in ("name", "quote", "locator", "checked_version", "found")},
}


def live_approved(course: Course, caller: Caller, visible_version_ids: Collection[int]) -> list[Approved]:
    """One query, but for the first call after a material that they rest on was replaced."""
    rows = _rows(course, caller)
    if any(row["version"] in visible_version_ids and row["version"] != row["checked_version"] for row in rows):
        check_sources(course)
        rows = _rows(course, caller)
    live = []
    for pk, group in itertools.groupby(rows, key=lambda row: row["pk"]):
        own = list(group)
        sources = [row for row in own if row["source"] is not None]
        if all(_holds(source, visible_version_ids) for source in sources):
            live.append(Approved(pk, tuple(own[0]["questions"]), own[0]["text"], tuple(map(_reference, sources))))
    return _one_for_each_question(live) if any(row["release_at"] or row["withdraw_at"] for row in rows) else live


def _one_for_each_question(answers: Iterable[Approved]) -> list[Approved]:
    """Answers share a wording only if their dates differ. The first stands in for the others, in all their wordings."""
    kept, taken = [], set[str]()
    for answer in answers:
        if taken.isdisjoint(wordings := set(map(normalised, answer.questions))):
            kept.append(answer)
            taken |= wordings
    return kept


def _rows(course: Course, caller: Caller) -> list[Any]:
    answers = ApprovedAnswer.objects.filter(course=course, copied=False)
    if not caller.staff:
        answers = answers.filter(timely(caller))
    by_dates = (F("release_at").desc(nulls_last=True), F("withdraw_at").asc(nulls_last=True))
    order = (Case(When(timely(caller), then=0), default=1), *by_dates, "-updated_at", "pk", F("source"))
    return list(answers.values("pk", "questions", "text", "release_at", "withdraw_at", **_SOURCE).order_by(*order))


def _holds(source: dict[str, Any], visible: Collection[int]) -> bool:
    return source["version"] in visible and source["version"] == source["checked_version"] and source["found"]


def _reference(source: dict[str, Any]) -> Reference:
    title = source["title"] or source["own_title"] or source["name"]
    return Reference(source["version"], source["name"], title, source["quote"], Locator(**source["locator"]))


def check_sources(course: Course) -> None:
    """Look for each quotation in its material's current version, unless that has been done."""
    text_of = functools.lru_cache(maxsize=1)(VersionText)
    stale = _unchecked().filter(answer__course=course).order_by("material")
    for pk, version, quote, locator in list(stale.values_list("pk", "material__current", "quote", "locator")):
        found = text_of(version).unchanged(quote, locator.get("heading"))
        fresh = {"quote": found.text, "locator": found.locator.as_dict()} if found else {}
        ApprovedSource.objects.filter(pk=pk).update(checked_version=version, found=bool(found), **fresh)


def courses_to_check(among: Iterable[Course]) -> QuerySet[Course]:
    return Course.objects.filter(pk__in=_unchecked().filter(answer__course__in=among).values("answer__course"))


def _unchecked() -> QuerySet[ApprovedSource]:
    ready = ApprovedSource.objects.filter(material__current__state=MaterialVersion.State.READY)
    return ready.exclude(checked_version=F("material__current"))
