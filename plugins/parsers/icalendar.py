"""iCalendar files, as a table of dated events in the course's time zone."""

import re
from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from ical.calendar_stream import CalendarStream
from ical.compat import dtstart_until_compat, enable_compat_mode, timezone_compat
from ical.event import Event
from ical.exceptions import CalendarError
from selectolax.lexbor import LexborHTMLParser

from plugins.parsers.findings import Damaged
from ragcore import Block, Document, ParseError, SourceFile, decode_text

COLUMNS = ("Date", "Event", "Time", "Location", "Details")
MOST_REPEATS = 400  # of one series: those nearest to today
MOST_LOOKED_AT = 20_000


def read(source: SourceFile) -> Document:
    (text, warnings), zone = decode_text(source.path.read_bytes(), source.language), ZoneInfo(source.time_zone)
    text = re.sub(r"(?<![ \t])[ \t]+(?=\n\S)", "", text.strip())  # spaces that an editor left at the ends of lines
    if not text.upper().endswith("END:VCALENDAR"):
        raise Damaged
    zones, untils = timezone_compat.enable_extended_timezones(), dtstart_until_compat.enable_dtstart_until_compat()
    try:
        with enable_compat_mode(text), zones, untils:
            events = [event for one in CalendarStream.from_ics(text).calendars for event in one.events]
        hidden = [e for e in events if e.status == "CANCELLED" or (e.classification or "PUBLIC") != "PUBLIC"]
        hidden_ones = {(event.uid, event.recurrence_id) for event in hidden}
        moved = {(event.uid, _replaced(event, zone)) for event in events if event.recurrence_id}
        rows = {
            (_local(start, zone), _cells(event, start, zone))
            for event in events
            if event.dtstart and hidden_ones.isdisjoint([(event.uid, None), (event.uid, event.recurrence_id)])
            for start in _starts(event, zone)
            if event.recurrence_id or (event.uid, _local(start, zone)) not in moved
        }
    except (CalendarError, ValueError, TypeError, OverflowError) as error:
        raise ParseError(f"{str(error)[:300]}. Mend that event in the program that made this calendar.") from error
    withheld = [f"private or cancelled events ({len(hidden)})"] * bool(hidden)
    withheld += ["attendees, tasks and journal entries"] * bool(re.search(r"(?im)^(ATTENDEE|BEGIN:V(TODO|JOU))", text))
    blocks = tuple(Block.table_row(cells, COLUMNS) for _, cells in sorted(rows))
    return Document(blocks, "Calendar", warnings, tuple(withheld))


def _local(moment: date, zone: ZoneInfo) -> datetime:
    """A time without a zone is on the course's clock."""
    moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _replaced(event: Event, zone: ZoneInfo) -> datetime:
    """When an edited occurrence was to be. The library misses it if that is given in another zone than the series."""
    moment = datetime.fromisoformat(str(event.recurrence_id))
    return _local(moment.replace(tzinfo=moment.tzinfo or getattr(event.recurrence_id, "tzinfo", None)), zone)


def _starts(event: Event, zone: ZoneInfo) -> list[date]:
    starts, now = list(islice(event.as_rrule() or [event.start], MOST_LOOKED_AT)), datetime.now(zone)
    if event.rrule and not (event.rrule.until or event.rrule.count):
        starts = [start for start in starts if abs(_local(start, zone) - now).days <= 366] or starts[:1]
    return sorted(starts, key=lambda start: abs(_local(start, zone) - now))[:MOST_REPEATS]


def _cells(event: Event, start: date, zone: ZoneInfo) -> tuple[str, ...]:
    first, end = _local(start, zone), _local(start + event.computed_duration, zone)
    last = max(first, end - timedelta(seconds=1))
    days = dict.fromkeys(f"{day:%A} {day.day} {day:%B %Y}" for day in (first, last))
    is_span = (event.dtend or event.duration) and end > first
    hours = f"{first:%H:%M}" + f"–{end:%H:%M}" * bool(is_span) if isinstance(start, datetime) else ""
    details = event.description or ""
    if re.search(r"</\w+>|<br\b", details):
        details = LexborHTMLParser(details).text(separator=" ")
    return " to ".join(days if is_span else list(days)[:1]), event.summary or "", hours, event.location or "", details
