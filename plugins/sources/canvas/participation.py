"""When every student may open the course at all."""

from plugins.sources.canvas.api import CanvasApi
from plugins.sources.canvas.records import Course, Period, Section, Settings, Term
from plugins.sources.lms import withheld_if
from ragcore import Access


def course_access(api: CanvasApi, course: Course) -> Access:
    """Students can read a course outside their dates, unless its settings keep them out."""
    settings = api.record(Settings, "settings")
    opens, closes = settings.restrict_student_future_view, settings.restrict_student_past_view
    access = withheld_if(course.workflow_state not in ("available", "completed"), "The course is unpublished.")
    access &= withheld_if(closes and course.workflow_state == "completed", "The course is concluded and closed.")
    for period in _periods(api, course) if opens or closes else ():
        access &= Access((), period.start_at if opens else None, period.end_at if closes else None)
    return access


def _periods(api: CanvasApi, course: Course) -> list[Period]:
    """A section's own dates come before the course's, and those before the term's."""
    sections = api.listing(Section, "sections", {"include[]": "total_students"})
    sections = [section for section in sections if section.total_students != 0] or sections
    periods: list[Period] = [section for section in sections if section.restrict_enrollments_to_section_dates]
    if periods and len(periods) == len(sections):
        return periods
    return [*periods, course if course.restrict_enrollments_to_course_dates else _term(api, course)]


def _term(api: CanvasApi, course: Course) -> Period:
    """The term that Canvas can include in a course has the teacher's dates, so it is asked for by itself."""
    term = api.record(Term, f"/api/v1/accounts/{course.root_account_id}/terms/{course.enrollment_term_id}")
    students = term.overrides.get("StudentEnrollment", term)
    return Period(start_at=students.start_at or term.start_at, end_at=students.end_at or term.end_at)
