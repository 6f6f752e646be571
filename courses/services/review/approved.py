"""Writing approved answers, and saying why one is not being given."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet

from courses import access
from courses.models import ApprovedAnswer, ApprovedSource, Course, Material, MaterialVersion
from courses.services.ask import search
from courses.services.review import review
from courses.storage.approved import check_sources
from courses.storage.quotations import VersionText
from ragcore import AskcourseError, InvalidInput
from ragcore.text.question_keys import normalised

SUGGESTED = 3
State = MaterialVersion.State


@dataclass(frozen=True)
class Standing:
    """Why students are not given an answer now. `held` means that a person has to look at it."""

    reason: str = ""
    held: bool = False


def source_in(material: Material, quote: str, heading: str | None = None) -> ApprovedSource:
    """An unsaved source, widened to whole sentences."""
    version = material.current_id
    found = list(VersionText(version).occurrences(quote)) if version else []
    if not found:
        raise InvalidInput(f"These words are not in {material.name}. Copy them exactly as they stand there.")
    best = next((place for place in found if place.locator.heading == heading), found[0])
    located = {"quote": best.text, "locator": best.locator.as_dict(), "checked_version": version, "found": True}
    return ApprovedSource(material=material, name=material.name, **located)


def save_approved(answer: ApprovedAnswer, sources: Sequence[ApprovedSource]) -> None:
    """It takes its wordings from any earlier answer, so that one question never has two."""
    wordings = {normalised(question) for question in answer.questions}
    with transaction.atomic():
        answer.copied = False
        answer.save()
        answer.sources.all().delete()
        for source in sources:
            source.answer = answer
        ApprovedSource.objects.bulk_create({(source.name, source.quote): source for source in sources}.values())
        for other in _same_period(answer):
            kept = [question for question in other.questions if normalised(question) not in wordings]
            if other.questions and not kept:
                other.delete()
            elif kept != other.questions:
                ApprovedAnswer.objects.filter(pk=other.pk).update(questions=kept)
        review.settle_wordings(answer.course, wordings)


def _same_period(answer: ApprovedAnswer) -> QuerySet[ApprovedAnswer]:
    """An answer with other dates stays: it may be the one that is given until this one is released."""
    others = ApprovedAnswer.objects.filter(course=answer.course_id).exclude(pk=answer.pk)
    return others.filter(release_at=answer.release_at, withdraw_at=answer.withdraw_at)


def closest_passages(course: Course, question: str) -> list[dict]:
    """Text that an answer might rest on. With the models out of reach there is none, and staff paste their own."""
    with suppress(AskcourseError):
        return search(course.code, question, access.Caller(staff=True), limit=SUGGESTED)["passages"]
    return []


def with_sources(course: Course) -> QuerySet[ApprovedAnswer]:
    check_sources(course)
    sources = ApprovedSource.objects.select_related("material__course", "material__current")
    prefetch = Prefetch("sources", sources.defer("material__current__document"))
    return course.approved_answers.prefetch_related(prefetch).order_by("-updated_at")


def held_back(course: Course) -> QuerySet[ApprovedAnswer]:
    broken = ApprovedSource.objects.filter(Q(material=None) | Q(found=False) | Q(material__current__state=State.FAILED))
    return with_sources(course).filter(Q(copied=True) | Q(questions=[]) | Q(pk__in=broken.values("answer")))


def standing(answer: ApprovedAnswer) -> Standing:
    """Of an answer from `with_sources`."""
    if not answer.questions:
        return Standing("Its question was in a student's words, which have been erased. Write your own.", held=True)
    if answer.copied:
        return Standing("Copied from an earlier term. Check that it still holds.", held=True)
    reasons = list(_source_standings(answer.sources.all()))
    if untimely := access.why_untimely(answer.release_at, answer.withdraw_at, answer.course.zone):
        reasons.append(Standing(f"{untimely}."))
    return max(reasons, key=lambda reason: reason.held, default=Standing())


def _source_standings(sources: Iterable[ApprovedSource]) -> Iterable[Standing]:
    for source in sources:
        material = source.material
        if material is None or material.current is None:
            yield Standing(f"{source.name} has been removed.", held=True)
        elif material.current.state == State.FAILED:
            yield Standing(f"The new {source.name} could not be read.", held=True)
        elif not source.found:
            yield Standing(f"The text that it rests on in {source.name} has changed.", held=True)
        elif material.current.state != State.READY:
            yield Standing(f"Waiting for the new {source.name} to be read.")
        elif hidden := access.why_hidden(material):
            yield Standing(f"It rests on {source.name}. {hidden}.")
