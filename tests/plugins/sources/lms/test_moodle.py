from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

from plugins.sources.moodle.source import MoodleSource
from ragcore import Access, InvalidInput, SourceError, SourceRequest
from ragcore.testing import SourceContract
from tests.plugins.sources.lms.loopback import SIGN_IN_PAGE, Reply, redirect
from tests.plugins.sources.lms.moodle_server import CHANGED, FUNCTIONS, STUDENT, TEACHER, Moodle, error, restriction

APRIL = datetime(2131, 4, 1, tzinfo=UTC)


class TestContract(SourceContract):
    component, secret = MoodleSource, STUDENT

    @contextmanager
    def holding(self, text):
        with Moodle() as moodle:
            moodle.page("Notes", text)["contents"][0]["timemodified"] += len(text)
            yield f"{moodle.address}&section=1"


@pytest.fixture
def reader(reader_of, moodle):
    return reader_of(MoodleSource(MoodleSource.Options()), moodle)


@pytest.fixture
def full(moodle):
    moodle.forum("Avisos", moodle.discussion("Moved", "News", attachments=[moodle.file("map.txt", "Map")]))
    moodle.section("Week 1", "<p>Acids</p>")
    moodle.page("Q&A", '<a href="sheet%201.txt">Sheet</a>', moodle.file("sheet 1.txt", "Sheet"))
    moodle.resource("Slides", "l1.txt", "Slides")
    moodle.activity("folder", "Labs", contents=[moodle.file("lab.txt", "Lab", "/old/")])
    moodle.activity("label", "Note", description="Bring goggles.")
    moodle.activity("url", "Site", description="Read it.", contents=[{"type": "url", "fileurl": moodle.store.origin}])
    moodle.book("Book", ("One", "First", 0, 0), ("More", "Second", 1, 0))
    moodle.assignment("Essay", "Write.", duedate=CHANGED, introattachments=[moodle.file("task.txt", "Task")])
    moodle.event("Quiz 1 closes", module=moodle.activity("quiz", "Quiz 1"))
    moodle.subsection("Extra", "More")
    moodle.event("Trip")
    return moodle


def test_each_kind_is_listed_and_downloaded_and_no_token_leaves(reader, full):
    full.redirects_downloads = True
    items = reader.items(STUDENT)
    in_week_1 = ["Summary.html", "Q&A.html", "Q&A/sheet 1.txt", "l1.txt", "Labs/old/lab.txt", "Note.html", "Site.html"]
    in_week_1 += [
        "Book/One.html",
        "Book/More.html",
        "Essay.html",
        "Essay/task.txt",
        "Quiz 1.html",
        "Extra/Summary.html",
    ]
    elsewhere = {"announcements/Moved.html", "announcements/Moved/map.txt", "events/Trip.html"}
    assert set(items) == {f"Week 1/{name}" for name in in_week_1} | elsewhere
    assert {item.access for item in items.values()} == {Access()}
    assert all(
        item.url.startswith(f"{full.origin}/moodle/") and "pluginfile" not in item.url for item in items.values()
    )
    texts = {name: reader.text(item) for name, item in items.items()}
    assert (texts["Week 1/l1.txt"], texts["Week 1/Book/More.html"]) == ("Slides", "Second")
    assert "Quiz 1 is due on" in texts["Week 1/Quiz 1.html"]
    assert len(full.store.requests) == 5 and STUDENT not in repr([full.store.requests, items, texts])


def test_listing_what_has_not_changed_downloads_nothing(reader, full):
    first = reader.items(STUDENT)
    full.requests.clear()
    assert [item.stamp for item in reader.items(STUDENT).values()] == [item.stamp for item in first.values()]
    assert {request.method for request in full.requests} == {"POST"}


def test_a_page_that_cannot_be_read_withholds_only_its_own_files(reader, full):
    everything = set(reader.items(STUDENT))
    full.sections[1]["modules"][0]["contents"][1]["timemodified"] += 1
    full.fail("index.html", Reply(status=404))
    assert everything - reader.shown(STUDENT) == {"Week 1/Q&A/sheet 1.txt"} and "Q&A.html" in reader.warnings[0]


@pytest.mark.parametrize("sign", ["rights", "availability", "hidden activity"])
def test_a_teachers_token_is_refused_by_any_sign(reader, moodle, sign):
    moodle.enables_availability = sign == "availability"
    moodle.page("Key", "Text", visible=int(sign != "hidden activity"))
    if sign != "rights":
        moodle.functions.remove("core_course_get_user_administration_options")
    with pytest.raises(SourceError, match=r"teacher's token.*enrolled only as a student"):
        reader.items(TEACHER)
    assert reader.shown(STUDENT) <= {"General/Key.html"}


@pytest.mark.parametrize(
    ("change", "secret", "remedy"),
    [
        (lambda moodle: moodle.groups.append({"id": 1}), STUDENT, "in no group"),
        (lambda moodle: moodle.groups.append({"id": 1, "_is_hidden": True}), f"{STUDENT} {TEACHER}", "in no group"),
        (lambda moodle: setattr(moodle, "enables_rest", False), STUDENT, "with REST"),
        (lambda moodle: moodle.tokens.clear(), STUDENT, "Give a new one"),
        (lambda moodle: setattr(moodle, "allows_downloads", False), STUDENT, "cannot download"),
        (lambda moodle: moodle.functions.remove(FUNCTIONS[3]), STUDENT, f"may not call {FUNCTIONS[3]}"),
        (lambda moodle: moodle.sections.clear(), STUDENT, "enrolled as a student"),
        (lambda moodle: None, f"{STUDENT} {STUDENT}", "second token"),
        (lambda moodle: None, "", "Give the web service token"),
    ],
)
def test_a_token_that_will_not_do_is_refused_with_the_remedy(reader, moodle, change, secret, remedy):
    change(moodle)
    with pytest.raises(SourceError, match=remedy) as raised:
        reader.items(secret)
    assert raised.value.permanent and STUDENT not in str(raised.value)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_call_that_fails_in_any_way_is_an_error(reader, full, function):
    for reply in (error("sitemaintenance"), error("dmlreadexception"), Reply(status=503), SIGN_IN_PAGE, Reply(None)):
        full.faults.clear()
        full.fail(function, reply)
        with pytest.raises(SourceError):
            reader.items(STUDENT)


@pytest.mark.parametrize(("function", "empty"), [("get_assignments", "courses"), ("get_calendar_events", "events")])
def test_a_denial_that_comes_as_a_warning_is_an_error(reader, full, function, empty):
    full.fail(function, Reply({empty: [], "warnings": [{"item": "course", "itemid": 7}]}))
    with pytest.raises(SourceError, match="does not list"):
        reader.items(STUDENT)


def test_throttling_is_waited_out_and_a_moved_site_gets_no_token(reader, full):
    full.fail("get_contents", Reply(status=429), times=2)
    assert reader.items(STUDENT) and len(reader.waits) == 2
    full.fail("server.php", Reply(status=307, headers={"Location": full.store.origin}))
    with pytest.raises(SourceError, match="credentials do not follow"):
        reader.items(STUDENT)
    assert not full.store.requests


@pytest.mark.parametrize("name", ["Week 1/l1.txt", "Week 1/Book/One.html"])
def test_an_error_or_a_sign_in_page_is_not_taken_for_a_file(reader, full, name):
    item = reader.items(STUDENT)[name]
    full.tokens.clear()
    with pytest.raises(SourceError, match="expired"):
        reader.text(item)
    full.fail("pluginfile", redirect("/login"))
    full.fail("/login", SIGN_IN_PAGE)
    with pytest.raises(SourceError):
        reader.text(item)


def test_a_teachers_second_token_tells_when_an_activity_ends(reader, moodle):
    moodle.page("Notes", "Text", availability=restriction({"type": "date", "d": "<", "t": int(APRIL.timestamp())}))
    assert reader.items(f"{STUDENT} {TEACHER}")["General/Notes.html"].access == Access(withdraw_at=APRIL)


@pytest.mark.parametrize("path", ["/", "/course/view.php?name=CS", "/mod/page/view.php?id=7", "/course/view.php?id=7x"])
def test_the_address_is_a_courses(reader, path):
    with pytest.raises(InvalidInput, match="not a Moodle course"):
        reader.source.checked_address(SourceRequest(f"https://moodle.example{path}", None))
