"""The admin's home page, whose number of queries does not grow with the courses."""

from typing import Any

from django import template
from django.contrib.auth.models import User

from courses import access, navigation
from courses.services.course import plugins
from courses.services.notifications import deliveries, recipients
from courses.services.review import waiting

COURSES_SHOWN = 20
register = template.Library()


@register.simple_tag
def overview(user: User) -> dict[str, Any]:
    staffed = waiting.most_urgent_first(access.staffed_courses(user))
    courses = list(staffed.prefetch_related("component_failures")[: COURSES_SHOWN + 1])
    counts = waiting.counts(shown := courses[:COURSES_SHOWN])
    cards = [
        {
            "course": course,
            "groups": navigation.groups(course, ""),
            "problems": plugins.problems(course),
            "waiting": waiting.items(course, counts[course.pk]),
        }
        for course in shown
    ]
    return {
        "cards": cards,
        "has_more": len(courses) > COURSES_SHOWN,
        "lacks_address": recipients.mail_is_on() and not recipients.address_of(user),
        "undelivered": deliveries.failing().first() if access.is_operator(user) else None,
    }
