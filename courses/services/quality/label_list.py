"""A course's labels as staff look them over."""

from dataclasses import dataclass

from courses.models import Calibration, Course, LabelledQuestion, RoutingOutcome
from courses.services.quality import calibrations, label_checks, question_sets
from courses.services.review import review

MISSED = "The latest calibration counted its answer as wrong."


@dataclass(frozen=True)
class Label:
    question: str
    remarks: list[str]
    imported: LabelledQuestion | None = None
    marked: RoutingOutcome | None = None


def labels_of(course: Course) -> list[Label]:
    """Those with a remark come first."""
    counted = question_sets.for_calibration(course, calibrations.present_setup(course))
    counted_keys, counted_outcomes = {case.key for case in counted}, {case.outcome for case in counted}
    lacking = {case.key for case in label_checks.without_evidence(course, question_sets.imported(course))}
    latest = course.calibrations.filter(state=Calibration.State.DONE).first()
    missed = latest.result.get("missed", {}) if latest else {}
    labels = []
    for row in course.labelled_questions.order_by("pk"):
        remarks = {
            "Its evidence is not in this material.": row.key in lacking,
            "Not counted: the material is gone, or students cannot see it.": row.key not in counted_keys,
            MISSED: row.pk in missed.get("imported", ()),
        }
        labels.append(Label(row.question, [text for text, holds in remarks.items() if holds], imported=row))
    for outcome in review.sampled(course).exclude(question="").order_by("-pk"):
        remarks = {
            "Not counted: it repeats another label, or the answer was made in another way than now.": (
                outcome.pk not in counted_outcomes
            ),
            MISSED: outcome.pk in missed.get("outcomes", ()),
        }
        labels.append(Label(outcome.question, [text for text, holds in remarks.items() if holds], marked=outcome))
    return sorted(labels, key=lambda label: (MISSED not in label.remarks, not label.remarks))


def as_table(course: Course) -> tuple[list[str], list[list[str]]]:
    """The imported ones, as a header and rows that can be imported again."""
    rows = [[row.question, row.material, *row.evidence] for row in course.labelled_questions.order_by("pk")]
    spans = max((len(row) - 2 for row in rows), default=0)
    header = ["question", "material", "evidence", *(f"evidence{number}" for number in range(2, spans + 1))]
    return header, [row + [""] * (len(header) - len(row)) for row in rows]


def remove(course: Course, ids: list[int]) -> int:
    return course.labelled_questions.filter(pk__in=ids).delete()[0]
