"""A course's pages, in the few groups that its tabs show."""

from dataclasses import dataclass

from django.urls import reverse

from courses.models import Course

# By group, and then by title: the name of a page's address, and those of the pages that are reached from it.
# Each group is a tab. A new page joins the group of its subject, so that the tabs stay few: where materials come from
# is under Materials, and how students get in is under Students.
_GROUPS = {
    "Dashboard": {"Dashboard": ["course_dashboard"]},
    "Materials": {
        "All files": [
            "course_materials",
            "material_changelist",
            "material_change",
            "material_text",
            "material_history",
            "material_delete",
            "archive_change",
        ],
        "Upload files": ["course_upload"],
        "Sources": ["course_sources", "course_source"],
        "Release times": ["course_release"],
    },
    "Students": {
        "Try a question": ["course_try"],
        "Share": ["course_share"],
        "Student page": ["student"],
    },
    "Questions": {
        "Review": ["course_review"],
        "Sent to you": ["course_threads"],
        "Approved answers": ["course_approved", "course_approve", "course_answer", "course_import_faq"],
        "Questions asked": ["routingoutcome_changelist", "routingoutcome_change"],
        "Saved answers": ["cacheentry_changelist", "cacheentry_change"],
    },
    "Quality": {
        "Calibration": ["course_calibration"],
        "Labels": ["course_labels"],
        "Evaluation": ["course_evaluation", "course_propose"],
        "A/B tests": ["course_split_test"],
    },
    "Set-up": {
        "Settings": ["course_settings"],
        "Staff": ["course_staff"],
        "Notifications": ["course_notifications"],
        "Course details": ["course_change", "course_copy"],
    },
}


@dataclass(frozen=True)
class Page:
    title: str
    address: str
    is_open: bool


@dataclass(frozen=True)
class Group:
    title: str
    pages: list[Page]

    @property
    def is_open(self) -> bool:
        return any(page.is_open for page in self.pages)


def groups(course: Course, url_name: str) -> list[Group]:
    """`url_name` is that of the page which is being shown."""
    shown = url_name.removeprefix("courses_")
    return [
        Group(group, [Page(title, _address(course, names[0]), shown in names) for title, names in pages.items()])
        for group, pages in _GROUPS.items()
    ]


def _address(course: Course, name: str) -> str:
    if name == "student":
        return reverse("student:course", args=[course.code])
    if name.endswith("_changelist"):
        return f"{reverse(f'admin:courses_{name}')}?course__id__exact={course.pk}"
    return reverse(f"admin:courses_{name}", args=[course.pk])
