"""Deletes students' words wherever they are kept, on request or with age. The figures of their questions remain."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from courses.models import (
    ApprovedAnswer,
    ApprovedRevision,
    Course,
    LabelledQuestion,
    OutcomeDetail,
    RoutingOutcome,
    StaffQuestion,
    Turn,
)
from courses.services.course import plugins
from courses.services.students import rate_limits
from courses.storage.outcomes import pseudonym
from courses.worker import jobs
from ragcore import InvalidInput
from ragcore.text.question_keys import normalised

BATCH = 500  # short transactions, since questions wait for SQLite's one writer
CAUSE_ERASED = "The cause is no longer kept, since it could have quoted a student. Start it again to see it."

Outcomes = QuerySet[RoutingOutcome]


def questions_of(course: Course, user: str) -> Outcomes:
    if not user.strip():  # it would match everyone who asked without an id
        raise InvalidInput("The student's id is empty.")
    return course.outcomes.filter(student=pseudonym(course, user))


def erase_student(course: Course, user: str) -> int:
    """How many questions were erased. If it is cut off, running it again finishes it."""
    outcomes = questions_of(course, user)
    if outcomes.exists():
        _erase_errors(course, timedelta())
        # An entry names no student, and may hold the question in a changed form.
        course.clear_cache()
    erased = _erase(course, outcomes)
    rate_limits.forget_student(pseudonym(course, user))
    return erased


def erase_questions(course: Course, outcomes: Outcomes) -> None:
    """At a student's own word, which must not empty the cache of the whole class."""
    course.cache_entries.filter(question__in=outcomes.values("question"), is_claim=False).delete()
    _erase(course, outcomes)


def erase_expired() -> int:
    now, kept = timezone.now(), timedelta(days=settings.ASKCOURSE_RETENTION_DAYS)
    erased = 0
    for course in Course.objects.all():
        erased += _erase(course, course.outcomes.filter(created_at__lt=now - kept).exclude(question=""))
        course.cache_entries.filter(expires_at__lte=now).delete()
        # No entry is made to outlast the period, but the operator may have shortened it since.
        course.cache_entries.filter(Q(used_at__lt=now - kept) | Q(expires_at__gt=timezone.now() + kept)).delete()
        _erase_errors(course, min(kept, plugins.FAILURES_KEPT))
    rate_limits.forget_ended()
    return erased


def ensure_schedule() -> None:
    jobs.ensure_daily("courses.tasks.erase_expired", "Erase old questions", timedelta(minutes=10))


def _erase(course: Course, outcomes: Outcomes) -> int:
    """`outcomes` must leave out those that are erased already."""
    _erase_adopted(course, adopted_wordings(course, outcomes))
    erased = 0
    while batch := list(outcomes.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            StaffQuestion.objects.filter(outcome__in=batch).delete()
            Turn.objects.filter(outcome__in=batch).delete()
            OutcomeDetail.objects.filter(outcome__in=batch).delete()
            blank = {"question": "", "student": "", "conversation": "", "settled": True, "distress": False}
            erased += RoutingOutcome.objects.filter(pk__in=batch).update(**blank)
    _erase_evaluated_answers(course)
    return erased


def adopted_wordings(course: Course, outcomes: Outcomes) -> set[str]:
    """Those of the questions, normalised, that staff took into an approved answer or a labelled set.

    A wording that a second student has used is nobody's own, and nor is one that an approved answer had already.
    """
    versions = (course.approved_answers, ApprovedRevision.objects.filter(answer__course=course))
    approved = (text for rows in versions for texts in rows.values_list("questions", flat=True) for text in texts)
    adopted = set(map(normalised, [*approved, *course.labelled_questions.values_list("question", flat=True)]))
    if adopted:
        # An approved answer is certain only for one of its own wordings.
        own = outcomes.filter(trial=False).exclude(from_staff=True, confidence=1).values_list("question", flat=True)
        adopted &= set(map(normalised, own.iterator()))
    return {wording for wording, askers in _askers(course.pk, adopted).items() if len(askers) == 1}


def _askers(course_id: int, wordings: Collection[str]) -> dict[str, set[object]]:
    askers: dict[str, set[object]] = defaultdict(set)
    if wordings:
        kept = RoutingOutcome.objects.filter(course=course_id, trial=False).exclude(question="")
        for pk, student, question in kept.values_list("pk", "student", "question").iterator():
            if (wording := normalised(question)) in wordings:
                askers[wording].add(student or pk)
    return askers


def _erase_adopted(course: Course, wordings: set[str]) -> None:
    """An approved answer keeps its text, which is the staff's. Its copies in later terms are known by that text."""
    if not wordings:
        return
    labelled = course.labelled_questions.values_list("pk", "question")
    LabelledQuestion.objects.filter(pk__in=[pk for pk, text in labelled if normalised(text) in wordings]).delete()
    answers = course.approved_answers.prefetch_related("revisions")
    originals = [answer for answer in answers if any(_any_among(one.questions, wordings) for one in _versions(answer))]
    texts = [version.text for answer in originals for version in _versions(answer)]
    copies = ApprovedAnswer.objects.filter(Q(text__in=texts) | Q(revisions__text__in=texts)).exclude(course=course)
    personal = adopted_wordings(course, course.outcomes.exclude(question=""))
    for copy in copies.distinct():
        _drop_wordings(copy, wordings - _askers(copy.course_id, wordings).keys(), personal)
    for answer in originals:
        _drop_wordings(answer, wordings, personal)
    _erase_from_turns({course.pk, *(copy.course_id for copy in copies)}, wordings)


def _erase_from_turns(course_ids: Collection[int], wordings: set[str]) -> None:
    """Other students were shown such a wording, as the question that staff answered or as a suggestion."""
    turns = Turn.objects.filter(outcome__course__in=course_ids)
    rows = turns.values_list("pk", "answer__matched_question", "answer__similar_questions").iterator()
    showing = [pk for pk, given, near in rows if _any_among([*str(given or "").split("\n"), *(near or ())], wordings)]
    for pk in showing:
        for answer in turns.filter(pk=pk).values_list("answer", flat=True):
            matched = _without(answer["matched_question"].split("\n"), wordings)
            answer["matched_question"] = "\n".join(matched)
            answer["similar_questions"] = _without(answer["similar_questions"], wordings)
            turns.filter(pk=pk).update(answer=answer)


def _without(questions: Iterable[str], wordings: set[str]) -> list[str]:
    return [question for question in questions if normalised(question) not in wordings]


def _versions(answer: ApprovedAnswer) -> list[ApprovedAnswer | ApprovedRevision]:
    return [answer, *answer.revisions.all()]


def _any_among(questions: Iterable[str], wordings: set[str]) -> bool:
    return not wordings.isdisjoint(map(normalised, questions))


def _drop_wordings(answer: ApprovedAnswer, wordings: set[str], personal: set[str]) -> None:
    """Students see an answer's first wording, so one in another student's own words does not move up unseen."""
    for revision in answer.revisions.all():
        if _any_among(revision.questions, wordings):
            revision.questions = _without(revision.questions, wordings)
            revision.save(update_fields=["questions"])
    if not _any_among(answer.questions, wordings):
        return
    kept = _without(answer.questions, wordings)
    if kept and kept[0] != answer.questions[0]:
        kept.sort(key=lambda question: normalised(question) in personal)
        if normalised(kept[0]) in personal:  # the answer is held, and staff find these in its history
            answer.revisions.create(
                questions=kept, text=answer.text, saved_at=answer.updated_at, saved_by=answer.updated_by
            )
            kept = []
    answer.questions = kept
    answer.save(update_fields=["questions", "updated_at"])


def _erase_evaluated_answers(course: Course) -> None:
    """An evaluation holds no student's question, but a language model's answer may repeat it."""
    for evaluation in course.evaluations.iterator():
        rows = [row for row in evaluation.result.get("changed", []) if "outcome" in row]
        asked = course.outcomes.filter(pk__in=[row["outcome"] for row in rows])
        kept = set(asked.exclude(question="").values_list("pk", flat=True))
        replies = [row[side] for row in rows if row["outcome"] not in kept for side in ("current", "proposed")]
        if any(reply["answer"] for reply in replies):
            for reply in replies:
                reply["answer"] = ""
            evaluation.save(update_fields=["result"])


def _erase_errors(course: Course, age: timedelta) -> None:
    """A component's own error message may quote any question, in any form."""
    before = timezone.now() - age
    course.component_failures.filter(last_at__lte=before).delete()
    for runs in (course.calibrations, course.evaluations):
        runs.filter(created_at__lte=before).exclude(error__in=["", jobs.CUT_OFF, CAUSE_ERASED]).update(
            error=CAUSE_ERASED
        )
