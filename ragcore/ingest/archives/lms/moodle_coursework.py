"""A Moodle backup's announcements and due dates."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from ragcore.ingest.archives.access import OPEN, Access, withheld
from ragcore.ingest.archives.lms.markup import Element, text_of, title_of
from ragcore.ingest.archives.lms.moodle_availability import between
from ragcore.ingest.dated_html import due_html

DUE_FIELDS = {"assign": "duedate", "quiz": "timeclose", "forum": "duedate", "lesson": "deadline"}
_ALL_GROUPS = ("-1", "0")


def time_of(element: Element, field: str) -> datetime | None:
    seconds = re.fullmatch(r"[1-9][0-9]{8,9}", text_of(element, field))
    return datetime.fromtimestamp(int(seconds[0]), UTC) if seconds else None


def due_date(activity: Element) -> str:
    """As HTML, or empty. One student's extension is private, so only a group's is hinted at."""
    field = DUE_FIELDS.get(str(activity.tag))
    if not field or not (due := time_of(activity, field)):
        return ""
    varies = any(text_of(one, "groupid") and text_of(one, field) for one in activity.iterfind("overrides/override"))
    return due_html(title_of(activity, "name"), due, varies=varies)


def description_access(assignment: Element) -> Access:
    """It may be kept back until submissions open, which an override can put off for some."""
    access = OPEN
    if text_of(assignment, "alwaysshowdescription") != "1":
        for dates in (assignment, *assignment.iterfind("overrides/override")):
            access &= between(text_of(dates, "allowsubmissionsfromdate"), "", "It")
    return access


def announcements(forum: Element) -> Iterator[tuple[Element, Access, datetime | None]]:
    """The post that opens each, with who sees it and its date. Replies may be students'."""
    for discussion in forum.iterfind("discussions/discussion"):
        access = between(text_of(discussion, "timestart"), text_of(discussion, "timeend"), "The announcement")
        if text_of(discussion, "groupid") not in _ALL_GROUPS:
            access &= withheld("The announcement is for one group only.")
        for post in discussion.iterfind("posts/post"):
            if text_of(post, "parent") == "0" and text_of(post, "deleted") != "1":
                yield post, access, max(filter(None, (time_of(post, "created"), access.release_at)), default=None)
