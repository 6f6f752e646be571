from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from plugins.sources.canvas.oauth import SCOPES
from plugins.sources.canvas.source import CanvasSource
from ragcore import Access, DeveloperKey, InvalidInput, OAuthRequest, SourceError, SourceRequest
from ragcore.testing import SourceContract
from tests.plugins.sources.lms import canvas_server as server
from tests.plugins.sources.lms.canvas_server import OWN_TOKEN, Canvas
from tests.plugins.sources.lms.loopback import SIGN_IN_PAGE, Reply, redirect

KEY = DeveloperKey(server.CLIENT_ID, server.CLIENT_SECRET)
MARCH, APRIL, MAY = (datetime(2131, month, 1, tzinfo=UTC) for month in (3, 4, 5))
IN_MARCH, IN_APRIL, IN_MAY = (time.isoformat() for time in (MARCH, APRIL, MAY))


class TestContract(SourceContract):
    component, secret = CanvasSource, OWN_TOKEN

    @contextmanager
    def holding(self, text):
        with Canvas() as canvas:
            canvas.page("Notes", text)
            yield f"{canvas.address}/modules"


@pytest.fixture
def reader(reader_of, canvas):
    return reader_of(CanvasSource(CanvasSource.Options()), canvas)


@pytest.fixture
def full(canvas):
    canvas.course["_syllabus_body"] = "<p>Welcome</p>"
    slides = canvas.file("slides.txt", "Slides", canvas.folder("Week 1"))
    notes = canvas.page("Notes", f"<p>See {canvas.link(slides)}</p>")
    canvas.module("Week 1", notes, canvas.assignment("Essay", "Write.", overrides=[{"student_ids": [9]}]), slides)
    canvas.announcement("Moved", "News")
    canvas.event("Trip")
    return canvas


def connect(reader, key=KEY):
    asked = OAuthRequest(reader.lms.address, reader.web, key, "https://ask.example/callback", state="state")
    back = reader.web.request("GET", reader.source.authorization_url(asked), follow_redirects=False)
    query = parse_qs(urlsplit(back.headers["location"]).query)
    assert query["state"] == ["state"]
    return reader.source.exchange(
        OAuthRequest(asked.address, reader.web, key, asked.redirect_uri, code=query["code"][0])
    )


@pytest.mark.parametrize("page_size", [100, 1])
def test_each_kind_has_its_name_and_address_however_it_is_paged(reader, full, page_size):
    full.most_per_page = page_size
    items = reader.items(connect(reader), developer_key=KEY)
    assert {name: item.url.removeprefix(full.address).split("/")[:2] for name, item in items.items()} == {
        "Syllabus.html": ["", "assignments"],
        "pages/Notes.html": ["", "pages"],
        "assignments/Essay.html": ["", "assignments"],
        "announcements/Moved.html": ["", "discussion_topics"],
        "events/Trip.html": ["http:", ""],
        "files/Week 1/slides.txt": ["", "files"],
        "modules/Week 1.html": ["", "modules"],
    }
    assert {item.access for item in items.values()} == {Access()}
    assert items["files/Week 1/slides.txt"].metadata == {"module": "Week 1"}
    assert "slides.txt" in reader.text(items["modules/Week 1.html"])
    assert "verifier" not in repr(items) + reader.text(items["pages/Notes.html"])


def test_the_manual_lists_the_scopes():
    manual = (Path(__file__).parents[4] / "docs/sources.md").read_text()
    assert [line for line in manual.split() if line.startswith("url:GET|")] == list(SCOPES)


def test_an_expired_token_is_refreshed_and_a_revoked_one_names_the_remedy(reader, full):
    secret = connect(reader)
    full.fail("/assignments ", server.BAD_TOKEN, times=1)
    assert len(reader.items(secret, developer_key=KEY)) == 7
    assert sum(request.get("grant_type") == "refresh_token" for request in full.requests) == 2
    reader.source.revoke(reader.request(secret, developer_key=KEY))
    with pytest.raises(SourceError, match="Connect to Canvas again") as raised:
        reader.items(secret, developer_key=KEY)
    assert raised.value.permanent


def test_a_wrong_or_missing_developer_key_is_the_operators_to_mend(reader):
    with pytest.raises(SourceError, match="refuses the developer key"):
        connect(reader, DeveloperKey(server.CLIENT_ID, "wrong"))
    with pytest.raises(SourceError, match="no developer key"):
        reader.items(connect(reader))


@pytest.mark.parametrize("reply", [server.THROTTLED, server.THROTTLED_BY_403])
def test_throttling_is_waited_out(reader, full, reply):
    full.fail("date_details", reply, times=2)
    assert len(reader.shown(OWN_TOKEN)) == 7 and len(reader.waits) == 2
    full.fail("date_details", reply)
    with pytest.raises(SourceError, match="fewer requests"):
        reader.items(OWN_TOKEN)


def test_it_pauses_before_the_quota_runs_out(reader, canvas):
    canvas.quota = 40.0
    reader.items(OWN_TOKEN)
    assert len(reader.waits) == len(canvas.requests)


@pytest.mark.parametrize(
    "listing",
    ["sections", "tabs", "modules", "items", "pages", "assignments", "files", "folders", "announcements", "events"],
)
def test_a_listing_that_fails_in_any_way_is_an_error(reader, full, listing):
    full.most_per_page, full.settings["restrict_student_past_view"] = 2, True
    for reply in (server.UNAUTHORIZED, server.NOT_FOUND, Reply(status=502), SIGN_IN_PAGE, Reply({}), Reply([{}])):
        full.faults.clear()
        full.fail(f"{listing} ", reply)
        with pytest.raises(SourceError):
            reader.items(OWN_TOKEN)


def test_half_a_listing_is_an_error_and_the_token_stays_at_home(reader, full):
    full.fail("/pages ", Reply([], headers={"Link": f'<{full.store.origin}/next>; rel="next"'}))
    full.store.fail("/next", server.UNAUTHORIZED)
    with pytest.raises(SourceError, match="its pages"):
        reader.items(OWN_TOKEN)
    assert full.store.requests and OWN_TOKEN not in repr(full.store.requests)


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        (lambda canvas: setattr(canvas, "allows_includes", False), "Allow Include Parameters"),
        (lambda canvas: setattr(canvas, "scopes", SCOPES[:-2]), "scopes"),
        (lambda canvas: canvas.course.update(enrollments=[{"type": "student"}]), "as a teacher"),
    ],
)
def test_a_connection_that_cannot_show_everything_is_refused(reader, canvas, change, remedy):
    change(canvas)
    with pytest.raises(SourceError, match=remedy):
        reader.items(OWN_TOKEN)


@pytest.mark.parametrize("uses_verifiers", [True, False])
def test_a_download_is_followed_to_another_host_without_the_token(reader, canvas, uses_verifiers):
    canvas.uses_verifiers = uses_verifiers
    canvas.file("a.txt", "Slides")
    item = reader.items(connect(reader), developer_key=KEY)["files/a.txt"]
    assert reader.text(item) == "Slides"
    assert canvas.store.requests and canvas.access_token not in repr(canvas.store.requests)
    canvas.fail("/download", redirect("/login"))
    canvas.fail("/login", SIGN_IN_PAGE)
    with pytest.raises(SourceError, match="sign-in page"):
        reader.text(item)


def test_an_item_is_open_from_the_last_opening_to_the_first_closing(reader, canvas):
    canvas.most_per_page = 1
    overrides = [{"course_section_id": 1, "lock_at": None}, {"student_ids": [9], "unlock_at": IN_APRIL}]
    dates = {"unlock_at": IN_MARCH, "lock_at": IN_MAY}
    canvas.page("Notes", "Text", dates, overrides=overrides)
    canvas.assignment("Essay", "Text", overrides=overrides, **dates)
    attached = canvas.file("a.txt", "Text")
    canvas.announcement(
        "Soon", "Text", _is_posted=False, delayed_post_at=IN_MARCH, attachments=[{"id": attached["id"]}]
    )
    canvas.page("Scheduled", "Text", published=False, publish_at=IN_MARCH)
    assert {name: item.access for name, item in reader.items(OWN_TOKEN).items()} == {
        "pages/Notes.html": Access((), APRIL, MAY),
        "assignments/Essay.html": Access((), APRIL),
        **dict.fromkeys(["announcements/Soon.html", "files/a.txt", "pages/Scheduled.html"], Access((), MARCH)),
    }


OWN_DATES = {"restrict_enrollments_to_section_dates": True}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda canvas: None, Access((), MARCH, MAY)),
        (lambda canvas: canvas.settings.update(restrict_student_future_view=False), Access((), None, MAY)),
        (lambda canvas: canvas.settings.update(restrict_student_past_view=False), Access((), MARCH)),
        (lambda c: c.term["overrides"].update(StudentEnrollment={"start_at": IN_APRIL}), Access((), APRIL, MAY)),
        (lambda c: c.term["overrides"].update(TeacherEnrollment={"start_at": IN_APRIL}), Access((), MARCH, MAY)),
        (lambda c: c.course.update(restrict_enrollments_to_course_dates=True, start_at=IN_APRIL), Access((), APRIL)),
        (lambda canvas: canvas.course.update(start_at=IN_APRIL), Access((), MARCH, MAY)),
        (lambda canvas: canvas.section(end_at=IN_APRIL, **OWN_DATES), Access((), MARCH, APRIL)),
        (lambda canvas: canvas.section(0, end_at=IN_APRIL, **OWN_DATES), Access((), MARCH, MAY)),
        (lambda canvas: canvas.sections[0].update(end_at=IN_APRIL, **OWN_DATES), Access((), None, APRIL)),
    ],
)
def test_the_course_is_open_while_every_section_may_see_it(reader, canvas, change, expected):
    canvas.settings = dict.fromkeys(canvas.settings, True)
    canvas.term |= {"start_at": IN_MARCH, "end_at": IN_MAY}
    canvas.page("Notes", "Text")
    change(canvas)
    assert reader.items(connect(reader), developer_key=KEY)["pages/Notes.html"].access == expected


def test_a_concluded_course_is_withheld_if_students_may_not_look_back(reader, full):
    full.course["workflow_state"] = "completed"
    assert reader.shown(OWN_TOKEN)
    full.settings["restrict_student_past_view"] = True
    assert not reader.shown(OWN_TOKEN)


def test_a_sequence_is_open_up_to_its_first_requirement(reader, canvas):
    pages = [canvas.page(title, "Text") for title in "ABC"]
    canvas.module("Week 1", *pages, required=pages[1:], require_sequential_progress=True)
    assert reader.shown(OWN_TOKEN) == {"pages/A.html", "pages/B.html", "modules/Week 1.html"}


def test_a_paced_course_has_no_due_date_for_all(reader, canvas):
    canvas.assignment("Essay", "Write.", due_at=IN_MARCH, in_paced_course=True)
    assert "2131" not in reader.text(reader.items(OWN_TOKEN)["assignments/Essay.html"])


def test_a_file_in_a_frame_is_shown_with_its_page(reader, canvas):
    for name, more in (("shown", ""), ("unseen", "hidden")):
        file = canvas.file(f"{name}.txt", "Text", hidden=True)
        canvas.page(name, f'<iframe {more} src="{canvas.address}/files/{file["id"]}/preview"></iframe>')
    assert reader.shown(OWN_TOKEN) == {"files/shown.txt"}


def test_a_tab_that_canvas_does_not_list_counts_as_hidden(reader, canvas):
    canvas.file("a.txt", "Text")
    canvas.fail("/tabs", Reply([{"id": "home"}]))
    assert not reader.shown(OWN_TOKEN)


def test_one_open_module_is_enough(reader, canvas):
    page = canvas.page("Notes", "Text")
    canvas.module("Later", page, unlock_at=IN_MARCH)
    canvas.module("For one section", page, overrides=[{"course_section_id": 1}])
    canvas.module("Week 1", page, unlock_at="2001-01-01T00:00:00Z")
    assert reader.shown(OWN_TOKEN) == {"pages/Notes.html", "modules/Week 1.html"}
    assert reader.items(OWN_TOKEN)["pages/Notes.html"].metadata == {"module": "Week 1"}


@pytest.mark.parametrize(
    ("settings", "is_hinted"),
    [
        ({"due_at": IN_MARCH, "overrides": [{"student_ids": [9], "due_at": IN_MAY}]}, False),
        ({"due_at": IN_MARCH, "overrides": [{"course_section_id": 1, "due_at": IN_MAY}]}, True),
        ({"only_visible_to_overrides": True, "overrides": [{"course_id": 7, "due_at": IN_MARCH}]}, False),
    ],
)
def test_the_due_date_is_the_classs_own(reader, canvas, settings, is_hinted):
    canvas.assignment("Essay", **settings)
    item = reader.items(OWN_TOKEN)["assignments/Essay.html"]
    text = reader.text(item)
    assert not item.access.reasons and "2131-03-01" in text and "2131-05" not in text
    assert ("another date" in text) == is_hinted


def test_with_their_tabs_hidden_pages_and_files_are_reached_through_links(reader, canvas):
    canvas.hidden_tabs, canvas.course["default_view"] = {"pages", "files"}, "wiki"
    deeper = canvas.page("Deeper", canvas.link(canvas.file("linked.txt", "Text", hidden=True)))
    canvas.page("Home", canvas.link(deeper), front_page=True)
    canvas.page("Lost", f'<a href="https://other.example/files/{canvas.file("lost.txt", "Text")["id"]}">See</a>')
    assert reader.shown(OWN_TOKEN) == {"pages/Home.html", "pages/Deeper.html", "files/linked.txt"}


def test_block_editor_pages_are_read_or_reported(reader, canvas):
    canvas.page("Blocks", {"ROOT": {"nodes": ["a"]}, "a": {"props": {"text": "Labs", "level": "h2"}}})
    canvas.page("Other", {"shape": "new"})
    [item] = reader.items(OWN_TOKEN).values()
    assert "<h2>Labs</h2>" in reader.text(item) and "cannot be read" in reader.warnings[0]


@pytest.mark.parametrize("address", ["https://canvas.example", "https://canvas.example/courses/7x", "canvas/courses/7"])
def test_the_address_is_a_courses(reader, address):
    with pytest.raises(InvalidInput):
        reader.source.checked_address(SourceRequest(address, None))
