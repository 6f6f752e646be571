from collections.abc import Mapping
from typing import Any

from django import template
from django.db.models import QuerySet

from courses import access
from courses.models import Course
from ragcore import Locator

register = template.Library()


@register.simple_tag
def staffed_courses(user: access.User) -> QuerySet[Course]:
    return access.staffed_courses(user)


@register.filter
def place(locator: Mapping[str, Any]) -> str:
    return str(Locator(**locator))
