from collections.abc import Mapping
from typing import Any

from django import template

from courses import access, navigation, words
from courses.models import Course
from courses.services.accounts import colleagues
from courses.services.course import plugins
from courses.services.course.first_steps import first_steps
from courses.services.quality import ab_tests, calibrations
from courses.services.sources import status
from ragcore import Locator

NO_FIGURE = "–"
register = template.Library()
register.simple_tag(first_steps)
register.filter(access.instructs)
register.filter(colleagues.name_of)
register.filter(access.may_add_course)


@register.inclusion_tag("admin/courses/_pages.html", takes_context=True)
def course_pages(context: template.Context, course: Course) -> dict[str, Any]:
    """The course's tabs, and what is wrong with its components."""
    groups = navigation.groups(course, context["request"].resolver_match.url_name)
    problems = plugins.problems(course)
    advice = "" if problems else calibrations.why_needed(course)
    sources = [] if context["request"].resolver_match.url_name == "courses_course_sources" else status.troubled(course)
    latest_test = course.split_tests.values("pk")[:1]
    return {
        "course": course,
        "groups": groups,
        "problems": problems,
        "calibration_advice": advice,
        "sources": sources,
        "failed_test": ab_tests.lately_failed().filter(pk__in=latest_test).first(),
    }


@register.filter
def place(locator: Mapping[str, Any]) -> str:
    return str(Locator(**locator))


@register.filter
def one_line(text: object) -> str:
    return " ".join(str(text).split())


@register.filter
def verdict(status: str) -> str:
    return words.plain(words.VERDICTS | words.REASONS, status)


@register.filter
def route(action: str) -> str:
    return words.plain(words.ROUTES, action)


@register.filter
def stage(name: str) -> str:
    return words.plain(words.STAGES, name)


@register.filter
def percent(share: object) -> str:
    if not isinstance(share, int | float):
        return NO_FIGURE
    rounds_away = 0 < share < 0.01 or 0.99 < share < 1
    return f"{share:.1%}" if rounds_away else f"{share:.0%}"


@register.filter
def duration(ms: float | None) -> str:
    if ms is None:
        return NO_FIGURE
    if ms < 1000:
        return f"{ms:.0f} ms"
    return f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:,.0f} minutes"


@register.filter
def dollars(usd: float) -> str:
    return f"${usd:.4f}" if 0 < usd < 0.1 else f"${usd:,.2f}"
