"""Announcements and due dates in exports."""

from datetime import UTC, datetime

import pytest

from tests.ragcore.ingest.archives.packing import Moodle, canvas_coursework, fields

MARCH, APRIL = datetime(2131, 3, 1, tzinfo=UTC), datetime(2131, 4, 1, tzinfo=UTC)
IN_MARCH, IN_APRIL = int(MARCH.timestamp()), int(APRIL.timestamp())
NEWS, KEY = "announcements/Moved.html", "web_resources/key.txt"
DUE = 'is due on <time data-course-time datetime="2131-04-01T00:00:00+00:00">'


def announced(**settings):
    topic = fields(title="Moved", text="<p>News</p>") + '<attachment href="$IMS-CC-FILEBASE$/key.txt"/>'
    meta = fields(title="Moved", type="announcement", **{"workflow_state": "active"} | settings)
    return canvas_coursework([("topic", topic, meta)], {KEY: "Key"})


@pytest.mark.parametrize(
    ("settings", "issued", "release", "withdraw"),
    [
        ({"posted_at": "2131-03-01T00:00:00", "locked": "true"}, MARCH, None, None),
        ({"workflow_state": "post_delayed", "delayed_post_at": "2131-03-01T00:00:00"}, MARCH, MARCH, None),
        ({"lock_at": "2131-04-01T00:00:00"}, None, None, APRIL),
    ],
    ids=["closed for comments", "delayed", "available until"],
)
def test_a_canvas_announcement_and_its_attachment_keep_its_dates(take, settings, issued, release, withdraw):
    report = take(announced(**settings))
    assert (report.shown, report.entries[NEWS].issued_at) == ({NEWS, KEY}, issued)
    assert {(entry.release_at, entry.withdraw_at) for entry in report.entries.values()} == {(release, withdraw)}


@pytest.mark.parametrize(
    "settings",
    [
        {"workflow_state": "unpublished"},
        {"workflow_state": "post_delayed"},
        {"delayed_post_at": "soon"},
        {"is_section_specific": "true"},
        {"only_visible_to_overrides": "true"},
    ],
    ids=str,
)
def test_a_canvas_announcement_that_is_not_for_all_is_withheld(take, settings):
    assert set(take(announced(**settings)).withheld) == {NEWS, KEY}


def graded(kind, own, inner="", **settings):
    assignment = f"<assignment>{fields(due_at='2131-04-01T00:00:00', **settings)}{inner}</assignment>"
    meta = fields(title="Task", description="SECRET", access_code="SECRET", **own) + assignment
    return canvas_coursework([(kind, fields(title="Task", text="SECRET"), meta)])


@pytest.mark.parametrize(
    ("kind", "shown", "hidden"),
    [("quiz", {"available": "true"}, {"available": "false"}), ("topic", {}, {"workflow_state": "unpublished"})],
)
def test_of_a_canvas_quiz_or_discussion_only_the_due_date_is_taken(take, kind, shown, hidden):
    name = "assignments/Task.html"
    report = take(graded(kind, shown))
    assert report.shown == {name} and f"Task {DUE}" in report.text(name) and not report.holds("SECRET")
    assert name in take(graded(kind, hidden)).withheld
    assert name in take(graded(kind, shown, only_visible_to_overrides="true")).withheld


def test_a_canvas_override_delays_the_release_and_its_due_date_is_not_given(take):
    override = '<override set_type="Noop" unlock_at="2131-03-01 00:00:00 UTC" due_at="2131-05-05 00:00:00 UTC"/>'
    report = take(graded("topic", {}, f"<assignment_overrides>{override}</assignment_overrides>"))
    assert report.entries["assignments/Task.html"].release_at == MARCH
    assert report.holds("another date") and not report.holds("05-05")


def discussion(number, subject, **settings):
    first = f'<post id="{number}">{fields(parent=0, subject=subject, message="News", created=1_800_000_000)}</post>'
    reply = f"<post>{fields(parent=number, subject='SECRET', message='SECRET')}</post>"
    return f"<discussion>{fields(**{'groupid': -1} | settings)}<posts>{first}{reply}</posts></discussion>"


def test_moodle_announcements_keep_their_dates_and_audience(take):
    backup = Moodle()
    backup.section("Start")
    posts = discussion(1, "Moved") + discussion(2, "Timed", timestart=IN_MARCH, timeend=IN_APRIL)
    posts += discussion(3, "Group", groupid=7)
    backup.activity("forum", "Avisos", inner=f"<discussions>{posts}</discussions>", type="news")
    backup.file("mod_forum", "attachment", 3, "plan.txt")
    for name, module, kind in (("Hidden", {"visible": 0}, "news"), ("SECRET", {}, "general")):
        backup.activity("forum", kind, module, f"<discussions>{discussion(4, name)}</discussions>", type=kind)
    backup.activity("forum", "Empty", type="news")
    report = take(backup.files())
    assert report.shown == {NEWS, "announcements/Timed.html"} and not report.holds("SECRET")
    assert set(report.withheld) == {f"announcements/{name}" for name in ("Group.html", "Group/plan.txt", "Hidden.html")}
    assert report.entries[NEWS].issued_at == datetime.fromtimestamp(1_800_000_000, UTC)
    timed = report.entries["announcements/Timed.html"]
    assert (timed.issued_at, timed.release_at, timed.withdraw_at) == (MARCH, MARCH, APRIL)
    assert "enrolled users" in report.skipped["Start/Empty"]


@pytest.mark.parametrize(("owner", "is_hinted"), [("groupid", True), ("userid", False)])
def test_moodle_due_dates_are_the_classs_own(take, owner, is_hinted):
    backup = Moodle()
    backup.section("Start")
    override = fields(**{owner: 7}, duedate=IN_APRIL + 9 * 86400, allowsubmissionsfromdate=IN_MARCH)
    backup.activity(
        "assign", "Essay", inner=f"<overrides><override>{override}</override></overrides>", duedate=IN_APRIL
    )
    backup.activity("quiz", "Quiz", timeclose=IN_APRIL, intro="SECRET")
    backup.activity("quiz", "Later", {"visible": 0}, timeclose=IN_APRIL)
    report = take(backup.files())
    assert report.shown == {"Start/Essay.html", "Start/Quiz.html"}
    assert all(DUE in report.text(name) for name in report.shown)
    assert report.entries["Start/Essay.html"].release_at == MARCH
    assert (report.holds("another date"), report.holds("04-10"), report.holds("SECRET")) == (is_hinted, False, False)
