"""An iCalendar feed, as one material. The parser of .ics files makes its events into dated rows."""

import re
from dataclasses import replace

from ragcore import Source, SourceError, SourceItem, SourceRequest

_EVENT = re.compile(rb"^BEGIN:VEVENT\r?\n.*?^END:VEVENT\r?\n", re.MULTILINE | re.DOTALL)
_TIME_OF_DOWNLOAD = re.compile(rb"^DTSTAMP[;:].*\n", re.MULTILINE)


class CalendarSource(Source):
    """The events of an iCalendar feed."""

    name = "calendar"
    label = "Calendar feed"
    address_help = (
        "The feed's address, which often ends in .ics. Students will learn of all its events but the private ones, "
        "so give the course's own calendar and not yours."
    )
    address_is_secret = True

    def checked_address(self, request: SourceRequest) -> str:
        return super().checked_address(replace(request, address=re.sub(r"(?i)^webcals?:", "https:", request.address)))

    def items(self, request: SourceRequest) -> list[SourceItem]:
        feed = request.web.request("GET", request.address).check().content
        if b"BEGIN:VCALENDAR" not in feed[:100].upper():
            raise SourceError("The address gave no calendar. It must be that of an iCalendar feed, with no sign-in.")
        if b"END:VCALENDAR" not in feed[-100:].upper():
            raise SourceError("The calendar arrived cut off.")
        return [SourceItem("calendar", "Calendar.ics", _steady(feed))]


def _steady(feed: bytes) -> bytes:
    """Without what servers vary from one download to the next: the events' order, and their time stamps."""
    feed = _TIME_OF_DOWNLOAD.sub(b"", feed)
    in_order = iter(sorted(_EVENT.findall(feed)))
    return _EVENT.sub(lambda event: next(in_order), feed)
