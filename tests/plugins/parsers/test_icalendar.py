import pytest
import time_machine

from plugins.parsers.formats import CalendarParser
from ragcore import ParseError, SourceFile
from tests.plugins.sources.site import calendar

NY = "TZID=America/New_York"
LAB = f"UID:lab; SUMMARY:Lab; DTSTART;{NY}:20270302T100000; DURATION:PT1H; RRULE:FREQ=WEEKLY;COUNT=6"


@pytest.fixture
def read(tmp_path):
    def read(*events, text=None, **more):
        (tmp_path / "file").write_text(text or calendar(*events, **more), newline="")
        return CalendarParser().parse(SourceFile(tmp_path / "file", "a.ics", time_zone="Europe/Berlin"))

    return read


def rows(document):
    return [block.text for block in document.blocks]


def test_a_series_with_its_exceptions_across_a_change_of_clocks(read):
    document = read(
        f"{LAB}; EXDATE;{NY}:20270309T100000",
        "UID:lab; SUMMARY:Lab; LOCATION:Room 2; RECURRENCE-ID:20270323T140000Z; DTSTART:20270324T140000Z",
        f"UID:lab; SUMMARY:Lab; STATUS:CANCELLED; RECURRENCE-ID;{NY}:20270330T100000; DTSTART;{NY}:20270330T100000",
    )
    assert rows(document) == [
        "Tuesday 2 March 2027 | Lab | 16:00–17:00",
        "Tuesday 16 March 2027 | Lab | 15:00–16:00",
        "Wednesday 24 March 2027 | Lab | 15:00 | Room 2",
        "Tuesday 6 April 2027 | Lab | 16:00–17:00",
    ]


def test_whole_days_instants_and_marked_up_details(read):
    assert rows(
        read(
            "UID:1; SUMMARY:Break; DTSTART;VALUE=DATE:20270405; DTEND;VALUE=DATE:20270410",
            "UID:2; SUMMARY:Essay due; DTSTART:20270301T233000Z; DESCRIPTION:<p>Five <b>pages</b></p>",
            "UID:3; SUMMARY:Trip; DTSTART;VALUE=DATE:20270501; RRULE:FREQ=YEARLY;COUNT=1",
        )
    ) == [
        "Tuesday 2 March 2027 | Essay due | 00:30 |  | Five pages",
        "Monday 5 April 2027 to Friday 9 April 2027 | Break",
        "Saturday 1 May 2027 | Trip",
    ]


@pytest.mark.parametrize("mark", ["CLASS:PRIVATE", "CLASS:CONFIDENTIAL", "CLASS:X-STAFF", "STATUS:CANCELLED"])
def test_a_private_or_cancelled_series_is_withheld_with_its_edited_occurrences(read, mark):
    edited = f"UID:lab; SUMMARY:Lab; RECURRENCE-ID;{NY}:20270309T100000; DTSTART;{NY}:20270310T100000"
    document = read(
        f"{LAB}; {mark}", edited, "UID:1; SUMMARY:Exam; DTSTART:20270316T140000; ATTENDEE:mailto:a@a.example"
    )
    assert (rows(document), len(document.withheld)) == (["Tuesday 16 March 2027 | Exam | 14:00"], 2)


def test_outlook_s_names_for_zones(read):
    event = "UID:1; SUMMARY:Exam; DTSTART;TZID=Eastern Standard Time:20270111T090000"
    assert rows(read(event)) == ["Monday 11 January 2027 | Exam | 15:00"]


@time_machine.travel("2027-03-01")
def test_an_endless_series_is_listed_around_today(read):
    weekly = rows(read("UID:1; SUMMARY:Office hours; DTSTART:20190107T100000; RRULE:FREQ=WEEKLY"))
    assert 100 < len(weekly) < 110 and "Monday 8 March 2027 | Office hours | 10:00" in weekly
    assert len(rows(read("UID:1; SUMMARY:Tick; DTSTART:20270107T100000; RRULE:FREQ=SECONDLY"))) <= 400


def test_spaces_count_only_before_a_fold(read):
    text = calendar("UID:1; SUMMARY:Final;  exam; DTSTART:20270316").replace("\r\n", " \r\n")
    assert rows(read(text=text)) == ["Tuesday 16 March 2027 | Final exam"]


def test_a_calendar_that_is_cut_off_is_refused(read):
    with pytest.raises(ParseError, match="damaged"):
        read(text=calendar(LAB)[:-40])


def test_what_is_wrong_with_an_event_is_named(read):
    with pytest.raises(ParseError, match="Nowhere"):
        read("UID:1; SUMMARY:Exam; DTSTART;TZID=Nowhere:20270111T090000")


EXAM = "UID:1; SUMMARY:Exam; DTSTART:20270316"


@pytest.mark.parametrize("fault", ["DTSTART:20270231T100000Z", "DTSTART:20270201; RRULE:FREQ=OFTEN", "LOCATION:Hall"])
def test_one_bad_event_is_named_and_the_others_are_read(read, fault):
    document = read(LAB, f"UID:2; SUMMARY:Trip; {fault}", EXAM)
    assert (len(rows(document)), ["“Trip”" in warning for warning in document.warnings]) == (7, [True])


def test_a_series_goes_with_an_exception_that_cannot_be_read(read):
    document = read(LAB, "UID:lab; SUMMARY:Secret; CLASS:PRIVATE; RECURRENCE-ID:soon; DTSTART:20270310", EXAM)
    assert rows(document) == ["Tuesday 16 March 2027 | Exam"] and "“Lab”" in document.warnings[0]


def test_faults_in_what_is_not_read_cost_nothing(read):
    document = read(f"{EXAM}; GEO:here; CREATED:never; RRULE:; BEGIN:VALARM; SUMMARY:Wake up; END:VALARM")
    assert (rows(document), document.warnings) == (["Tuesday 16 March 2027 | Exam"], ())


@pytest.mark.parametrize(
    "series",
    [
        "DTSTART;TZID=Europe/Berlin:20270503T220000; RRULE:FREQ=DAILY;UNTIL=20270504",
        "DTSTART;TZID=Europe/Berlin:20270503T220000; RRULE:UNTIL=20270504T235959;FREQ=DAILY",
        "DTSTART;TZID=Europe/Berlin:20270503T220000; RRULE:FREQ=DAILY;UNTIL=20270504T200000Z;WKST=SU",
        "DTSTART;VALUE=DATE:20270503; RRULE:FREQ=DAILY;UNTIL=20270503T220000Z",
        "DTSTART;VALUE=DATE:20270503; RRULE:FREQ=DAILY;UNTIL=20270504T040000Z",
        "DTSTART;VALUE=DATE:20270503; RRULE:FREQ=DAILY;UNTIL=20270504T235959Z",
        "DTSTART:20270503T100000Z; RDATE:20270504T100000Z",
    ],
)
def test_a_series_has_its_first_and_its_last_day(read, series):
    assert [row.split(" May")[0] for row in rows(read(f"UID:1; SUMMARY:Lab; {series}"))] == ["Monday 3", "Tuesday 4"]


def test_outlook_moves_a_whole_day_by_its_midnight_in_another_zone(read):
    document = read(
        "UID:1; SUMMARY:Trip; DTSTART;VALUE=DATE:20270503; RRULE:FREQ=WEEKLY;COUNT=2",
        "UID:1; SUMMARY:Trip; DTSTART;VALUE=DATE:20270511; RECURRENCE-ID;TZID=Tokyo Standard Time:20270510T000000",
    )
    assert rows(document) == ["Monday 3 May 2027 | Trip", "Tuesday 11 May 2027 | Trip"]
