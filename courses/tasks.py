"""django-q2 tasks. Each takes only ids, and may safely run twice."""

from courses.services import building


def build_index(course_id: int) -> None:
    building.run_queued(course_id)
