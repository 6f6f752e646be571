"""iCalendar files, as a table of dated events in the course's time zone."""

import re
from collections import defaultdict
from datetime import date, datetime, time, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from ical.calendar_stream import IcsCalendarStream
from ical.compat import enable_compat_mode, timezone_compat
from ical.event import Event
from ical.exceptions import CalendarError
from selectolax.lexbor import LexborHTMLParser

from plugins.parsers.findings import Damaged
from ragcore import Block, Document, ParseError, SourceFile, decode_text

COLUMNS = ("Date", "Event", "Time", "Location", "Details")
MOST_REPEATS = 400  # of one series: those nearest to today
MOST_LOOKED_AT = 20_000
MOST_NAMED = 10  # of the events that cannot be read

_Row = tuple[datetime, tuple[str, ...]]
_EVENT = re.compile(r"(?ims)^BEGIN:VEVENT\n(.*?)^(?:END:VEVENT\n|(?=BEGIN:VEVENT\n|END:VCALENDAR))")
_UNTIL = re.compile(r"(?im)^(RRULE.*?)(?:;UNTIL=\w+|(?<=:)UNTIL=\w+;)")
_ALARM = re.compile(r"(?ims)^BEGIN:(\w+)\n.*?^END:\1\n")
_ZONES = re.compile(r"(?ims)^BEGIN:VTIMEZONE\n.*?^END:VTIMEZONE\n|^(?:PRODID|X-WR-TIMEZONE)[;:][^\n]*\n")
# Only these reach the library, so that a fault in another property costs nothing.
_USED = re.compile(
    r"(?im)^(UID|SUMMARY|DESCRIPTION|LOCATION|CLASS|STATUS|DTSTART|DTEND|DURATION|RRULE|RDATE|EXDATE|RECURRENCE-ID)"
    r"[;:].+\n"
)


def read(source: SourceFile) -> Document:
    (text, warnings), zone = decode_text(source.path.read_bytes(), source.language), ZoneInfo(source.time_zone)
    text = re.sub(r"(?<![ \t])[ \t]+(?=\n\S)", "", text.strip())  # spaces that an editor left at the ends of lines
    text = re.sub(r"\n[ \t]", "", text)
    if not text.upper().endswith("END:VCALENDAR"):
        raise Damaged
    events = ["".join(line[0] for line in _USED.finditer(_ALARM.sub("", one))) for one in _EVENT.findall(text)]
    series = defaultdict(list)
    for event in events:
        series[_value(event, "UID") or event].append(event)
    rows, unread = _readable_rows(list(series.values()), "".join(_ZONES.findall(text)), zone)
    if unread and not rows:
        raise ParseError(unread[0])
    hidden = sum(map(_is_hidden, events))
    withheld = [f"private or cancelled events ({hidden})"] * bool(hidden)
    withheld += ["attendees, tasks and journal entries"] * bool(re.search(r"(?im)^(ATTENDEE|BEGIN:V(TODO|JOU))", text))
    if len(unread) > MOST_NAMED:
        unread[MOST_NAMED:] = [f"Further events that cannot be read: {len(unread) - MOST_NAMED:,}."]
    blocks = tuple(Block.table_row(cells, COLUMNS) for _, cells in sorted(rows))
    return Document(blocks, "Calendar", (*warnings, *unread), tuple(withheld))


def _value(event: str, name: str) -> str:
    found = re.search(rf'(?im)^{name}(?:;(?:"[^"\n]*"|[^":\n])*)?:(.*)', event)
    return found[1].strip() if found else ""


def _is_hidden(event: str) -> bool:
    return _value(event, "STATUS").upper() == "CANCELLED" or _value(event, "CLASS").upper() not in ("", "PUBLIC")


def _readable_rows(series: list[list[str]], zones: str, zone: ZoneInfo) -> tuple[set[_Row], list[str]]:
    """A series goes as a whole, since the part that cannot be read may be what moves or hides the rest."""
    series = [one for one in series if not any(_is_hidden(e) and not _value(e, "RECURRENCE-ID") for e in one)]
    try:
        return _rows([event for one in series for event in one], zones, zone) if series else set(), []
    except (CalendarError, ValueError, TypeError, OverflowError) as error:
        if len(series) == 1:
            title = next((_value(event, "SUMMARY") for event in series[0] if not _is_hidden(event)), "")
            name = f"“{title[:100] or 'Untitled'}” ({_value(series[0][0], 'DTSTART')[:20] or 'no date'})"
            why = re.sub(r".*component: (Value error, )?", "", " ".join(str(error).split()))[:200].rstrip(".")
            return set(), [f"The event {name} is left out: {why}. Mend it in the calendar."]
    half = len(series) // 2
    first, second = _readable_rows(series[:half], zones, zone), _readable_rows(series[half:], zones, zone)
    return first[0] | second[0], first[1] + second[1]


def _rows(texts: list[str], zones: str, zone: ZoneInfo) -> set[_Row]:
    endless = _UNTIL.sub(r"\1", "".join(f"BEGIN:VEVENT\n{one}END:VEVENT\n" for one in texts))
    text = f"BEGIN:VCALENDAR\n{zones}{endless}END:VCALENDAR"
    with enable_compat_mode(text), timezone_compat.enable_extended_timezones():
        events = IcsCalendarStream.calendar_from_ics(text).events
    moved = {(event.uid, when) for event in events if event.recurrence_id for when in _replaced(event, zone)}
    return {
        (_local(start, zone), _cells(event, start, zone))
        for event, one in zip(events, texts, strict=True)
        if not _is_hidden(one)
        for start in _starts(event, _value(one, "RRULE").upper().partition("UNTIL=")[2].partition(";")[0], zone)
        if event.recurrence_id
        or (event.uid, _local(start, zone) if isinstance(start, datetime) else start) not in moved
    }


def _local(moment: date, zone: ZoneInfo) -> datetime:
    """A time without a zone is on the course's clock."""
    moment = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _replaced(event: Event, zone: ZoneInfo) -> tuple[datetime, date]:
    """When an edited occurrence was to be, in a series of times and in one of whole days. Its zone may be another."""
    moment = datetime.fromisoformat(str(event.recurrence_id))
    moment = moment.replace(tzinfo=moment.tzinfo or getattr(event.recurrence_id, "tzinfo", None))
    return _local(moment, zone), moment.date()


def _starts(event: Event, until: str, zone: ZoneInfo) -> list[date]:
    if not event.dtstart:
        raise ValueError("it has no start")
    repeats, now = islice(event.as_rrule() or (), MOST_LOOKED_AT), datetime.now(zone)
    starts = list(takewhile(lambda start: not (until and _is_past(start, until, zone)), repeats))
    if not event.rrule and event.dtstart not in event.exdate:
        starts.append(event.dtstart)
    if event.rrule and not (until or event.rrule.count):
        starts = [start for start in starts if abs(_local(start, zone) - now).days <= 366] or starts[:1]
    return sorted(starts, key=lambda start: abs(_local(start, zone) - now))[:MOST_REPEATS]


def _is_past(start: date, until: str, zone: ZoneInfo) -> bool:
    """Programs write a series' end in more ways than the library takes, or it loses the last day."""
    end = datetime.fromisoformat(until if "T" in until else f"{until}T235959")
    if not isinstance(start, datetime):  # Outlook gives the last day's midnight in UTC
        return start > (end + timedelta(hours=13) if end.tzinfo and not end.second else end).date()
    return _local(start, zone) > end if end.tzinfo else start.replace(tzinfo=None) > end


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
