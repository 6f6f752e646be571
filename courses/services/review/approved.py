"""Writing approved answers, and saying why one is not being given."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Prefetch, Q, QuerySet

from courses import access
from courses.models import (
    ApprovedAnswer,
    ApprovedRevision,
    ApprovedSource,
    Course,
    Material,
    MaterialVersion,
    RoutingOutcome,
)
from courses.services.ask import search
from courses.services.materials.materials import find_material
from courses.services.review import review
from courses.services.review.matching import similar_approved
from courses.storage.approved import check_sources
from courses.storage.quotations import VersionText
from ragcore import AskcourseError, InvalidInput
from ragcore.stages.admit import LONGEST, SHORTEST
from ragcore.text.cleaning import clean_text
from ragcore.text.question_keys import normalised

SUGGESTED = 3
State = MaterialVersion.State


@dataclass(frozen=True)
class Standing:
    """Why students are not given an answer now. `held` means that a person has to look at it."""

    reason: str = ""
    held: bool = False


class AlreadyAnswered(InvalidInput):
    """One question has one answer at a time."""

    def __init__(self, wording: str, answer: ApprovedAnswer) -> None:
        super().__init__(f"“{wording}” has an approved answer already. Edit that one, or take the wording off it.")
        self.answer = answer


def source_in(material: Material, quote: str, heading: str | None = None) -> ApprovedSource:
    """An unsaved source, widened to whole sentences."""
    version = material.current_id
    found = list(VersionText(version).occurrences(quote)) if version else []
    if not found:
        raise InvalidInput(f"These words are not in {material.name}. Copy them exactly as they stand there.")
    best = next((place for place in found if place.locator.heading == heading), found[0])
    located = {"quote": best.text, "locator": best.locator.as_dict(), "checked_version": version, "found": True}
    return ApprovedSource(material=material, name=material.name, **located)


def sources_named(
    course: Course, cited: Iterable[tuple[str, str]], present: Iterable[ApprovedSource] = ()
) -> list[ApprovedSource]:
    """For materials' names, each with a quotation. One of the `present` sources stays as it is, even if it is lost."""
    known = {(source.material_name, _tidy(source.quote)): source for source in present}
    return [known.get((name, _tidy(quote))) or source_in(find_material(course, name), quote) for name, quote in cited]


def wordings(questions: Iterable[str]) -> list[str]:
    """Each on one line, and once."""
    distinct: dict[str, str] = {}
    for question in map(_tidy, questions):
        distinct.setdefault(normalised(question), " ".join(question.split()))
    return list(distinct.values())


def _tidy(text: str) -> str:
    return "\n".join(clean_text(text).strip().splitlines())


def content(answer: ApprovedAnswer, sources: Iterable[ApprovedSource]) -> dict[str, Any]:
    """All that staff can change, as a revision keeps it."""
    return {
        "questions": wordings(answer.questions),
        "text": _tidy(answer.text),
        "cited": [{"material": source.material_name, "quote": _tidy(source.quote)} for source in sources],
        "release_at": answer.release_at,
        "withdraw_at": answer.withdraw_at,
    }


def claims(answer: ApprovedAnswer) -> dict[tuple[object, ...], str]:
    """Its wordings, by keys that no two answers may share. One with other dates may stand in before or after it."""
    return {(normalised(text), answer.release_at, answer.withdraw_at): text for text in wordings(answer.questions)}


def by_wording(answers: Iterable[ApprovedAnswer]) -> dict[str, list[ApprovedAnswer]]:
    found: dict[str, list[ApprovedAnswer]] = {}
    for answer in answers:
        for question in wordings(answer.questions):
            found.setdefault(normalised(question), []).append(answer)
    return found


def lock(course: Course) -> None:
    """Until the transaction ends, nobody else changes the course's approved answers."""
    Course.objects.select_for_update(no_key=True).values("pk").get(pk=course.pk)


def save_approved(answer: ApprovedAnswer, sources: Sequence[ApprovedSource], by: str = "") -> None:
    """Raises AlreadyAnswered, and changes nothing, if one of its wordings belongs to another answer."""
    answer.copied = False
    with transaction.atomic():
        lock(answer.course)
        _store_alone(answer, sources, by)


def add_wording(answer: ApprovedAnswer, wording: str, by: str = "") -> None:
    """It goes last, where no student sees it. An answer that is held back stays so."""
    if not SHORTEST <= len(wording := _tidy(wording)) <= LONGEST:
        raise InvalidInput(f"A question has {SHORTEST} to {LONGEST:,} characters.")
    with transaction.atomic():
        lock(answer.course)
        answer.refresh_from_db()
        if not answer.questions:
            raise InvalidInput("First give this answer a question in your own words.")
        answer.questions = [*answer.questions, wording]
        _store_alone(answer, list(answer.sources.all()), by)


def _store_alone(answer: ApprovedAnswer, sources: Sequence[ApprovedSource], by: str) -> None:
    own = claims(answer)
    for other in answer.course.approved_answers.exclude(pk=answer.pk):
        if shared := own.keys() & claims(other).keys():
            raise AlreadyAnswered(own[shared.pop()], other)
    store(answer.course, [(answer, sources)], by)


def is_twin(answer: ApprovedAnswer, other: ApprovedAnswer) -> bool:
    return content(answer, ()) == content(other, ())


def store(course: Course, answers: Sequence[tuple[ApprovedAnswer, Sequence[ApprovedSource]]], by: str) -> None:
    """For a caller that holds the lock, and has seen to it that no question gets two answers.

    A whole FAQ takes a few statements, since questions wait for SQLite's one writer.
    """
    rows = [answer for answer, _ in answers]
    for answer in rows:
        answer.questions, answer.text, answer.updated_by = wordings(answer.questions), _tidy(answer.text), by
        if not answer.text or not all(answer.questions):  # they were all invisible characters
            raise InvalidInput("The answer, or one of its questions, is empty.")
    distinct = [(answer, {(one.name, one.quote): one for one in given}.values()) for answer, given in answers]
    _keep_revisions(course, {row.pk: content(row, sources) for row, sources in distinct if not row._state.adding})
    changing = ["questions", "text", "release_at", "withdraw_at", "copied", "updated_at", "updated_by"]
    ApprovedAnswer.objects.bulk_create(rows, update_conflicts=True, unique_fields=["pk"], update_fields=changing)
    ApprovedSource.objects.filter(answer__in=rows).delete()
    for answer, sources in distinct:
        for source in sources:
            source.pk, source.answer = None, answer
    ApprovedSource.objects.bulk_create(source for _, sources in distinct for source in sources)
    review.settle_wordings(course, by_wording(rows).keys())


def _keep_revisions(course: Course, new: Mapping[int, dict[str, Any]]) -> None:
    """Of the stored answers that are about to get this content. Complaints about a corrected text are settled."""
    stored = course.approved_answers.prefetch_related("sources__material").in_bulk(new)
    if len(stored) < len(new):
        raise InvalidInput("This approved answer has been deleted meanwhile.")
    ApprovedRevision.objects.bulk_create(
        ApprovedRevision(answer=old, saved_at=old.updated_at, saved_by=old.updated_by, **was)
        for pk, old in stored.items()
        if (was := content(old, old.sources.all())) != new[pk]
    )
    if corrected := {pk: old.text for pk, old in stored.items() if _tidy(old.text) != new[pk]["text"]}:
        # A complaint knows its answer by the text alone, which another answer may have too.
        gone = set(corrected.values()) - set(
            course.approved_answers.exclude(pk__in=corrected).values_list("text", flat=True)
        )
        review.settle(review.troubled(course).filter(from_staff=True, detail__answer__in=gone))


def given_for(outcome: RoutingOutcome) -> ApprovedAnswer | None:
    """The approved answer that a question got, known by its text then."""
    if not outcome.from_staff or not hasattr(outcome, "detail"):
        return None
    text = outcome.detail.answer
    saying = outcome.course.approved_answers.filter(Q(text=text) | Q(revisions__text=_tidy(text))).distinct()
    # Many say just "Yes.", so the question has to decide among them.
    fitting = list(saying) if len(saying) == 1 else by_wording(saying).get(normalised(outcome.question), [])
    if not fitting:
        with suppress(AskcourseError):
            fitting = similar_approved(outcome.course, outcome.question, saying)
    return next(iter(fitting), None)


def holding(answers: QuerySet[ApprovedAnswer], words: str) -> QuerySet[ApprovedAnswer]:
    """Those with these words in a question or in their text. A database cannot search JSON in every script."""
    if not words:
        return answers
    rows = answers.prefetch_related(None).values_list("pk", "questions", "text")
    return answers.filter(
        pk__in=[pk for pk, asks, text in rows if words.casefold() in "\n".join([*asks, text]).casefold()]
    )


def closest_passages(course: Course, question: str) -> list[dict]:
    """Text that an answer might rest on. With the models out of reach there is none, and staff paste their own."""
    with suppress(AskcourseError):
        return search(course.code, question, access.Caller(staff=True), limit=SUGGESTED)["passages"]
    return []


def with_sources(course: Course) -> QuerySet[ApprovedAnswer]:
    check_sources(course)
    sources = ApprovedSource.objects.select_related("material__course", "material__current")
    prefetch = Prefetch("sources", sources.defer("material__current__document"))
    return course.approved_answers.prefetch_related(prefetch).order_by("-updated_at", "-pk")


def all_held_back() -> QuerySet[ApprovedAnswer]:
    broken = ApprovedSource.objects.filter(Q(material=None) | Q(found=False) | Q(material__current__state=State.FAILED))
    return ApprovedAnswer.objects.filter(Q(copied=True) | Q(questions=[]) | Q(pk__in=broken.values("answer")))


def held_back(course: Course) -> QuerySet[ApprovedAnswer]:
    return with_sources(course) & all_held_back()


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
