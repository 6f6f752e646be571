from typing import Any

from django import template

from courses.models import Course
from courses.services import plugins

register = template.Library()


@register.inclusion_tag("admin/courses/_plugin_problems.html")
def plugin_problems(course: Course) -> dict[str, Any]:
    return {"problems": plugins.problems(course)}
