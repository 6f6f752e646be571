"""What needs a person, and the labels that staff give."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from courses.models import Course, RoutingOutcome
from courses.services.review.grouping import LATEST, Group, grouped
from ragcore import InvalidInput
from ragcore.text.question_keys import normalised
from ragcore.values.answer import NO_QUESTION, Reason, Status

Label, LabelSource = RoutingOutcome.Label, RoutingOutcome.LabelSource
POOR_RATING = 2
_REFUSED = Q(status=Status.REFUSED) & ~Q(reason__in=NO_QUESTION)
_TROUBLED = (_REFUSED | Q(vote=False) | Q(rating__lte=POOR_RATING)) & Q(distress=False)


def all_in_distress() -> QuerySet[RoutingOutcome]:
    """Students' messages that got the support message, and that nobody has marked as seen."""
    return RoutingOutcome.objects.filter(distress=True, trial=False, settled=False)


def in_distress(course: Course) -> QuerySet[RoutingOutcome]:
    return all_in_distress().filter(course=course).order_by("-created_at")


def all_troubled() -> QuerySet[RoutingOutcome]:
    """Students' questions that were refused or voted down, and that nobody has dealt with.

    A mark in the spot check only measures: it deals with nothing.
    """
    return RoutingOutcome.objects.filter(_TROUBLED, trial=False, settled=False).exclude(label_source=LabelSource.REVIEW)


def troubled(course: Course) -> QuerySet[RoutingOutcome]:
    return all_troubled().filter(course=course)


def troubled_groups(course: Course) -> list[Group]:
    return grouped(course, troubled(course))


def gaps(course: Course, outcomes: QuerySet[RoutingOutcome]) -> list[Group]:
    """What students ask and the materials do not cover, unless staff have dealt with it or want it refused."""
    uncovered = outcomes.filter(status=Status.REFUSED, reason__in=(Reason.NOT_COVERED, ""), settled=False)
    return grouped(course, uncovered.exclude(label=Label.RIGHT, label_source=LabelSource.REVIEW))


def sampled(course: Course) -> QuerySet[RoutingOutcome]:
    return course.outcomes.filter(label_source=LabelSource.SAMPLE)


def next_in_sample(course: Course) -> RoutingOutcome | None:
    """Answer ids are random, so their order is a fair draw that reloading cannot skip.

    A question that was labelled in review is drawn too: leaving those out would leave out the bad answers.
    """
    pool = course.outcomes.filter(trial=False, degraded=False, from_staff=False, detail__isnull=False)
    undrawn = pool.exclude(label_source=LabelSource.SAMPLE).exclude(question="").exclude(reason__in=NO_QUESTION)
    return RoutingOutcome.objects.filter(pk__in=undrawn.order_by("answer_id").values("pk")[:1]).first()


def label(outcomes: QuerySet[RoutingOutcome], verdict: str, *, drawn: bool = False) -> int:
    """Correcting the label of a question that was drawn at random leaves it in the sample."""
    if verdict not in Label.values:
        raise InvalidInput("Choose right, wrong or should have refused.")
    if drawn:  # it was dealt with in review, which its source will no longer say
        outcomes.filter(label_source=LabelSource.REVIEW, distress=False).update(settled=True)
    count = 0
    for refused, rows in (
        (True, outcomes.filter(status=Status.REFUSED)),
        (False, outcomes.exclude(status=Status.REFUSED)),
    ):
        # A refusal that should have been one was right.
        given = Label.RIGHT if refused and verdict == Label.SHOULD_REFUSE else verdict
        count += rows.filter(label_source=LabelSource.SAMPLE).update(label=given)
        source = LabelSource.SAMPLE if drawn else LabelSource.REVIEW
        count += rows.exclude(label_source=LabelSource.SAMPLE).update(label=given, label_source=source)
    return count


def label_in_queue(outcomes: QuerySet[RoutingOutcome], verdict: str) -> None:
    """That deals with them, even with those that stay in the random sample."""
    label(outcomes, verdict)
    settle(outcomes.filter(label_source=LabelSource.SAMPLE, distress=False))


def unlabel(outcomes: QuerySet[RoutingOutcome]) -> None:
    """One that was drawn at random will be drawn again."""
    outcomes.update(label="", label_source="")


def settle(outcomes: QuerySet[RoutingOutcome]) -> int:
    return outcomes.update(settled=True)


def settle_wordings(course: Course, wordings: Collection[str]) -> None:
    """Take questions that now have an approved answer off the queue. The wordings are normalised."""
    open_ones = course.outcomes.filter(_TROUBLED, trial=False, settled=False).order_by("-created_at")
    rows = open_ones.values_list("pk", "question")[: 5 * LATEST]
    settle(course.outcomes.filter(pk__in=[pk for pk, question in rows if normalised(question) in wordings]))
