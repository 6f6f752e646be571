"""Puts the times that an LMS gave as instants, such as due dates, into words in the course's time zone."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from selectolax.lexbor import LexborHTMLParser


def localize_times(tree: LexborHTMLParser, time_zone: str) -> None:
    for node in tree.css("time[data-course-time]"):
        with suppress(ValueError, OverflowError):  # its own text stands
            start = node.attributes.get("datetime") or ""
            instants = [datetime.fromisoformat(text) for text in (start, node.attributes.get("data-until") or start)]
            node.replace_with(_in_words(*(instant.astimezone(ZoneInfo(time_zone)) for instant in instants)))


def _in_words(start: datetime, end: datetime) -> str:
    if end <= start:
        return f"{_day(start)} at {start:%H:%M %Z}"
    if end.date() == start.date():
        return f"{_day(start)} from {start:%H:%M} to {end:%H:%M %Z}"
    return f"{_day(start)} at {start:%H:%M} to {_day(end)} at {end:%H:%M %Z}"


def _day(moment: datetime) -> str:
    return f"{moment:%A} {moment.day} {moment:%B %Y}"
