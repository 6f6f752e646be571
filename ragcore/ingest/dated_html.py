"""Sentences for an LMS's due dates and events, worded so that the calendar lookup finds them.

The HTML parser puts each time into the course's zone, so a later change of zone needs no new upload.
"""

from datetime import UTC, date, datetime
from html import escape


def due_html(title: str, due: datetime, *, varies: bool = False) -> str:
    """`varies` says that a section or group has another date. That date is never given."""
    others = " Some sections or groups have another date, so check your own." if varies else ""
    return f"<p>{_subject(title)} is due on {_time(due)}.{others}</p>\n"


def event_html(title: str, start: datetime | date, end: datetime | None = None, place: str = "") -> str:
    """A `date` is a whole day."""
    when = _time(start, end) if isinstance(start, datetime) else f"{start:%A} {start.day} {start:%B %Y}"
    where = f", in {escape(place)}" if place else ""
    return f"<p>{_subject(title)} is on {when}{where}.</p>\n"


def _subject(title: str) -> str:
    return escape(title.strip().rstrip(".:!?"))


def _time(start: datetime, end: datetime | None = None) -> str:
    until = f' data-until="{end.isoformat()}"' if end else ""
    shown = f"{start.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return f'<time data-course-time datetime="{start.isoformat()}"{until}>{shown}</time>'
