"""What waits for staff, counted for any number of courses in a fixed number of queries."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.urls import reverse

from courses.models import Course, Material, MaterialVersion
from courses.services.quality import ab_tests
from courses.services.review import approved, conflicts, review, staff_questions
from courses.services.sources import status
from courses.storage.approved import check_sources, courses_to_check

DISTRESS, QUESTIONS = "distress", "questions"


@dataclass(frozen=True)
class _Queue:
    rows: Callable[[], QuerySet]  # of every course
    course_path: str
    one: str
    many: str
    anchor: str
    page: str = "review"


# The most urgent first. Webhooks carry these keys.
_QUEUES = {
    DISTRESS: _Queue(
        review.all_in_distress,
        "course",
        "message may come from a student in distress",
        "messages may come from students in distress",
        "#distress",
    ),
    QUESTIONS: _Queue(
        staff_questions.all_waiting,
        "outcome__course",
        "question waits for your reply",
        "questions wait for your reply",
        "#sent",
    ),
    "approved_answers": _Queue(
        approved.all_held_back, "course", "approved answer is held back", "approved answers are held back", "#held"
    ),
    "materials": _Queue(
        lambda: Material.objects.filter(current__state=MaterialVersion.State.FAILED),
        "course",
        "file could not be read",
        "files could not be read",
        "",
        "materials",
    ),
    "sources": _Queue(
        status.all_failing, "course", "source could not be synced", "sources could not be synced", "", "sources"
    ),
    "ab_tests": _Queue(
        ab_tests.lately_failed, "course", "A/B test has failed", "A/B tests have failed", "", "split_test"
    ),
    "conflicts": _Queue(
        conflicts.all_open,
        "later__material__course",
        "pair of sources differs",
        "pairs of sources differ",
        "#conflicts",
    ),
    "unanswered": _Queue(
        review.all_troubled,
        "course",
        "question was refused or voted down",
        "questions were refused or voted down",
        "#troubled",
    ),
}


@dataclass(frozen=True)
class Item:
    kind: str
    count: int
    text: str
    path: str  # of the page that deals with it


def counts(courses: Sequence[Course]) -> dict[int, dict[str, int]]:
    """By course id, and then by kind. A kind of which nothing waits is left out."""
    for course in courses_to_check(courses):  # only after a material was replaced
        check_sources(course)
    found: dict[int, dict[str, int]] = {course.pk: {} for course in courses}
    for kind, queue in _QUEUES.items():
        rows = queue.rows().filter(**{f"{queue.course_path}__in": courses}).order_by()
        for course_id, count in rows.values_list(queue.course_path).annotate(Count("pk")):
            found[course_id][kind] = count
    return found


def items(course: Course, counted: Mapping[str, int]) -> list[Item]:
    return [
        Item(
            kind,
            count,
            f"{count:,} {queue.one if count == 1 else queue.many}",
            reverse(f"admin:courses_course_{queue.page}", args=[course.pk]) + queue.anchor,
        )
        for kind, queue in _QUEUES.items()
        if (count := counted.get(kind))
    ]


def most_urgent_first(courses: QuerySet[Course]) -> QuerySet[Course]:
    """Those in which a student waits for a person come first."""
    queues = (_QUEUES[DISTRESS], _QUEUES[QUESTIONS])
    waits = [Exists(queue.rows().filter(**{queue.course_path: OuterRef("pk")})).desc() for queue in queues]
    return courses.order_by(*waits, "folded_code")
