"""The sample course that ships with askcourse."""

import re
from pathlib import Path

from courses.models import Course
from courses.services.course.courses import UnknownCourse, find_course
from courses.services.materials.materials import MaterialSettings, put_material

CODE = "CS101"
FOLDER = Path(__file__).parents[2] / "sample"
QUESTIONS = (
    "When is the midterm?",
    "What happens if I hand in homework late?",
    "How does binary search work?",
    "Show me merge sort in Python",
    "Where can I park on campus?",  # the materials do not say, which shows a refusal
)


def sample_is_wanted() -> bool:
    """A course that has the sample's code, or a sample that was loaded before, is left as staff have it."""
    try:
        course = find_course(CODE)
    except UnknownCourse:
        return True
    return course.is_sample and course.active_build is None


def store_sample() -> Course:
    """The caller sees to the build."""
    about = {"title": "Introduction to Algorithms and Data Structures", "language": "en"}
    course, _ = Course.objects.get_or_create(code=CODE, is_sample=True, defaults=about)
    for path in sorted(FOLDER.glob("*.md")):
        week = re.match(r"week-(\d+)", path.name)
        settings = MaterialSettings(
            title=f"Week {week[1]} notes" if week else path.stem.replace("-", " ").capitalize(),
            metadata={"week": int(week[1])} if week else {},
            staff_only="solution" in path.name,
        )
        put_material(course, path.name, path, settings)
    return course
