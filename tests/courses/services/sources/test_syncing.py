from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from courses import access, tasks
from courses.models import CourseSource, Material, SourceSync
from courses.services.ask import ask
from courses.services.course import courses, new_term
from courses.services.materials import edits
from courses.services.sources import connections, syncing
from ragcore import Access, SourceError, SourceItem
from tests.courses.services.sources.scripted import ADDRESS, TOKEN, visible

EXAM, WHERE = "The midterm exam is in room Z91.", "Which room is the midterm exam in?"
HIDDEN = Access(("It is not published.",))


@pytest.fixture
def sync(course, lms, command):
    """The course follows an LMS with two items."""
    lms.put(
        "exam", EXAM, url=f"{ADDRESS}/exam", metadata={"module": "Week 3"}, issued_at=datetime(2026, 9, 1, tzinfo=UTC)
    )
    lms.put("labs", "Labs are on Friday.")
    assert command("source", "CS101", "add", "scripted", ADDRESS).status == 0
    assert command("sync", "CS101").status == 0
    lms.fetched.clear()
    return lambda: command("sync", "CS101")


def material(name):
    return Material.objects.get(name=name)


def raising(error):
    def then(request):
        raise error

    return then


def test_an_item_is_cited_with_its_address_and_keeps_its_date(sync):
    assert ask("CS101", WHERE)["citations"][0]["source_url"] == f"{ADDRESS}/exam"
    assert (material("exam.md").metadata["week"], material("exam.md").issued_at.month) == (3, 9)


def test_only_what_changed_is_fetched_and_embedded(sync, lms, course):
    assert ("nothing changed" in sync().out, lms.fetched, course.builds.count()) == (True, [], 1)
    lms.put("labs", "Labs are on Monday.")
    lms.put("photo", "…", "photo.png")
    ran = sync()
    assert ("labs.md: changed" in ran.out, "photo.png. An image" in ran.err) == (True, True)
    assert (lms.fetched, course.builds.first().embedded_count) == (["labs"], 1)


def test_hiding_and_times_follow_though_another_download_fails(sync, lms, course):
    ask("CS101", WHERE)
    lms.items.clear()
    lms.put("new", "New.", error=SourceError("It timed out."))
    lms.put("exam", EXAM, access=HIDDEN)
    lms.put("labs", "Labs are on Friday.", access=Access(release_at=timezone.now() + timedelta(hours=1)))
    ran = sync()
    assert (ran.status, "new.md: failed. It timed out." in ran.err, visible(course)) == (1, True, [])
    assert "Z91" not in str(ask("CS101", WHERE))
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert visible(course) == ["labs.md"]


def test_a_hidden_item_needs_no_content(sync, lms, course):
    lms.items |= {key: SourceItem(key, f"{key}.md", None, access=HIDDEN) for key in ("exam", "key")}
    assert ("key.md. It is not published." in sync().err, visible(course)) == (True, ["labs.md"])


@pytest.mark.parametrize("before", [Access(), HIDDEN])
def test_old_text_is_not_served_while_the_new_cannot_be_fetched(sync, lms, course, before):
    lms.put("exam", EXAM, access=before)
    sync()
    lms.put("exam", "It has moved.", error=SourceError("No."))
    assert (sync().status, sync().status, visible(course)) == (1, 1, ["labs.md"])
    lms.put("exam", "It has moved.")
    assert (sync().status, visible(course)) == (0, ["exam.md", "labs.md"])


def test_items_that_keep_failing_do_not_starve_the_others(sync, lms, course):
    for number in range(syncing.FAILURES_IN_A_ROW):
        lms.put(f"bad{number}", "Text.", error=SourceError("No."))
    lms.put("good", "Text.")
    assert "good.md: failed. It was not tried" in sync().err
    assert "good.md: added" in sync().out


@pytest.mark.parametrize("error", [SourceError(f"No, {TOKEN}."), KeyError(TOKEN), OSError(TOKEN)])
def test_half_a_listing_changes_nothing_and_no_error_holds_the_token(sync, lms, course, error, caplog):
    del lms.items["labs"]
    lms.then = raising(error)
    ran = sync()
    assert (ran.status, visible(course)) == (1, ["exam.md", "labs.md"])
    assert TOKEN not in f"{ran} {caplog.text} {list(SourceSync.objects.values())} {list(CourseSource.objects.values())}"


def test_an_lms_s_materials_are_withheld_after_too_long_without_a_sync(sync, lms, course, add_files):
    add_files(course, {"own.md": "Bring a pencil."})
    assert "Z91" in ask("CS101", WHERE)["answer"]
    assert access.visible_materials(access.Caller(at=timezone.now() + timedelta(days=9))).count() == 3
    with time_machine.travel(timezone.now() + timedelta(hours=47)):
        assert "Z91" in ask("CS101", WHERE)["answer"]
    with time_machine.travel(timezone.now() + timedelta(hours=49)):
        assert (visible(course), "Z91" in str(ask("CS101", WHERE))) == (["own.md"], False)
        assert "until its source can be synced" in access.why_hidden(material("exam.md"))
        assert (sync().status, len(visible(course)), lms.fetched) == (0, 3, [])


def test_what_is_gone_is_removed_unless_staff_have_worked_on_it(sync, lms, course):
    edits.edit(material("exam.md"), {"staff_only": True}, "teacher")
    held, lms.items = lms.items, {}
    assert "labs.md: removed" in sync().out and course.materials.count() == 1
    lms.items = held
    assert (sync().status, visible(course)) == (0, ["labs.md"])


@pytest.mark.parametrize(
    ("key", "text", "name"),
    [("exam", "Other.", "a/b.md"), ("new-id", "Other.", "exam.md"), ("moved", EXAM, "moved.md")],
)
def test_staff_s_hiding_and_title_outlast_a_new_name_or_id(sync, lms, course, key, text, name):
    edits.edit(material("exam.md"), {"override": "hidden", "title": "Mine"}, "teacher")
    del lms.items["exam"]
    lms.put(key, text, name)
    assert (sync().status, visible(course), material(name).title, course.materials.count()) == (
        0,
        ["labs.md"],
        "Mine",
        2,
    )


def test_uploads_are_left_alone(sync, lms, course, add_files, command):
    add_files(course, {"key.md": "Staff's key."}, staff_only=True)
    add_files(course, {"labs.md": "Staff's labs."})
    own = {name: material(name).current.checksum for name in ("key.md", "labs.md")}
    lms.put("key", "The LMS's key.")
    lms.put("labs", "Labs are on Monday.")
    assert "key (2).md: added, beside" in sync().out and visible(course) == ["exam.md", "labs.md"]
    assert command("source", "CS101", "remove", course.sources.get().pk).status == 0
    assert dict(course.materials.values_list("name", "current__checksum")) == own
    assert material("labs.md").outdated_at is None


def test_what_staff_removed_stays_away_until_they_take_it_back(sync, lms, course):
    edits.remove(material("exam.md"))
    lms.put("exam", "Changed.")
    assert (sync().status, visible(course)) == (0, ["labs.md"])
    connections.take_back_removed(course.sources.get())
    assert "exam.md: added" in sync().out


def test_a_new_secret_is_kept_even_if_the_sync_fails(sync, lms):
    lms.then = lambda request: (request.save_secret("the-next-token"), 1 / 0)
    sync(), sync()
    assert lms.secrets[-2:] == [TOKEN, "the-next-token"]


def test_after_a_change_of_the_secret_key_the_token_is_asked_for_again(sync, settings, command, course):
    settings.SECRET_KEY = "another" * 8
    assert "Give them again" in sync().err and course.syncs.first().is_permanent
    command("source", "CS101", "add", "scripted", ADDRESS)
    assert (sync().status, course.sources.count(), course.materials.count()) == (0, 1, 2)


def test_a_token_does_not_follow_a_source_to_another_address(sync, course):
    with pytest.raises(Exception, match="needs a token"):
        connections.store(connections.draft(course, "scripted", "https://b.example/", {}), "", course.sources.get())


def test_the_schedule_syncs_what_is_due_through_the_worker_s_task(
    sync, lms, course, django_capture_on_commit_callbacks
):
    syncing.ensure_schedule(), syncing.ensure_schedule()
    assert Schedule.objects.get().func == "courses.tasks.sync_due"
    lms.put("new", "Something new.")
    for minutes, queued in ((30, 0), (60, 1), (200, 1)):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            with django_capture_on_commit_callbacks(execute=True):
                tasks.sync_due()
            assert OrmQ.objects.count() == queued
    tasks.sync_source(*OrmQ.objects.get().task["args"])
    assert "new.md" in visible(course)


def test_a_new_term_gets_neither_the_source_nor_its_materials(sync, course, add_files):
    add_files(course, {"own.md": "Bring a pencil."})
    new = new_term.copy_course(course, "CS102", "", timedelta(days=180))
    assert ([str(one) for one in new.materials.all()], new.sources.count()) == (["own.md"], 0)


def test_deleting_the_course_revokes_access(course, lms, command, django_capture_on_commit_callbacks):
    command("source", "CS101", "add", "signed-in", ADDRESS)
    with django_capture_on_commit_callbacks(execute=True):
        courses.delete_course(course)
    assert lms.revoked == [TOKEN]


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["add", "gopher", ADDRESS], "no source called 'gopher'"),
        (["add", "website", "example.edu"], "starts with https://"),
        (["add", "website", ADDRESS, "--option", "max_pages=0"], "max_pages"),
        (["add", "folder", "no-notes"], "no folder 'no-notes'"),
        (["add", "website"], "add KIND ADDRESS"),
        (["remove", "x"], "has no source 'x'"),
    ],
)
def test_a_mistake_is_named(course, command, words, why):
    ran = command("source", "CS101", *words)
    assert (ran.status, why in ran.err, course.sources.count()) == (1, True, 0)
