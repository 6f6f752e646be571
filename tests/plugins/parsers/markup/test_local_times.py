from datetime import UTC, date, datetime

import pytest

from plugins.parsers.markup.html import read_markup
from ragcore.ingest.dated_html import due_html, event_html

NIGHT = datetime(2027, 3, 10, 3, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (due_html("Essay <2>.", NIGHT), "Essay <2> is due on Tuesday 9 March 2027 at 22:30 EST."),
        (
            event_html("Film", NIGHT, NIGHT.replace(hour=4), "Lab 7"),
            "Film is on Tuesday 9 March 2027 from 22:30 to 23:30 EST, in Lab 7.",
        ),
        (
            event_html("Trip", NIGHT, NIGHT.replace(day=15)),
            "Trip is on Tuesday 9 March 2027 at 22:30 to Sunday 14 March 2027 at 23:30 EDT.",
        ),
        (event_html("Open day", date(2027, 3, 10)), "Open day is on Wednesday 10 March 2027."),
        ('<time datetime="2027-03-10T03:30Z">Wednesday</time>', "Wednesday"),
        ('<time data-course-time datetime="soon">Soon</time>', "Soon"),
    ],
)
def test_only_marked_times_are_put_into_the_courses_zone(markup, text):
    assert read_markup(markup, time_zone="America/New_York").text == text
