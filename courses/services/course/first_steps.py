"""How far a new course has come on its way to students."""

from dataclasses import astuple, dataclass

from courses.models import Course, MaterialVersion
from courses.services.students import class_links

IN_USE = 20  # students' questions, after which a course is no longer new, whatever was skipped


@dataclass(frozen=True)
class FirstSteps:
    has_materials: bool
    has_term: bool
    was_tried: bool
    is_shared: bool


def first_steps(course: Course) -> FirstSteps | None:
    """None once they are all done, or the course is in use."""
    if course.outcomes.filter(trial=False)[IN_USE - 1 :].exists():
        return None
    link = class_links.link_of(course)
    steps = FirstSteps(
        has_materials=course.materials.filter(current__state=MaterialVersion.State.READY).exists(),
        has_term=bool(course.mid_term),
        was_tried=course.outcomes.filter(trial=True).exists(),
        is_shared=bool(link and not link.has_ended) or course.lti_links.exists(),
    )
    return None if all(astuple(steps)) else steps
