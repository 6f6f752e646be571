"""Which folders the operator and staff may add."""

import pytest

from courses import tasks
from courses.services.materials import edits
from tests.courses.admin.pages import page, words
from tests.courses.services.sources.scripted import visible
from tests.plugins.sources.site import calendar


@pytest.fixture
def root(course, command, write_files, monkeypatch):
    root = write_files({".work/cs/a.md": "Labs are on Friday.", ".work/other/b.md": "Bring a pencil."}) / ".work"
    monkeypatch.chdir(root / "other")
    assert command("source", "CS101", "add", "folder", "../cs/").status == 0
    monkeypatch.chdir("/")
    return root.resolve()


def scheduled_sync(course):
    course.syncs.all().delete()
    tasks.sync_due()
    tasks.sync_source(course.sources.get().pk)
    return course.syncs.first().error


def test_the_operator_s_folder_needs_no_setting(root, course):
    assert (scheduled_sync(course), visible(course)) == ("", ["a.md"])


def test_staff_cannot_widen_it(root, course, staff_client, settings):
    client, form = staff_client(course), page("source", course, "folder")
    change = f"{form}?source={course.sources.get().pk}"
    for target in (form, change):
        for address in (root, root / "other", root / "cs/.."):
            assert "Ask the operator" in words(client.post(target, {"address": address}))
    settings.ASKCOURSE_SOURCE_FOLDERS = [root / "other"]
    client.post(change, {"address": root / "other"})
    assert (scheduled_sync(course), visible(course), course.sources.get().granted_folder) == ("", ["b.md"], "")


def test_a_link_in_its_place_leads_nowhere_else(root, course):
    (root / "cs").rename(root / "old")
    (root / "cs").symlink_to("other")
    assert ("no longer leads" in scheduled_sync(course), visible(course)) == (True, [])


@pytest.mark.parametrize("path", [".", "..", "indexes"])
def test_the_data_folder_is_off_limits(course, command, settings, path):
    (folder := settings.ASKCOURSE_HOME / path).mkdir(exist_ok=True)
    ran = command("source", "CS101", "add", "folder", folder)
    assert (ran.status, "overlaps the data folder" in ran.err, course.sources.count()) == (1, True, 0)


def test_drafts_are_staff_only_until_they_are_published(root, course):
    (root / "cs/_drafts").mkdir()
    (root / "cs/_drafts/exam.md").write_text("The exam is about owls.")
    (root / "cs/a.md").write_text("---\r\ntitle: Labs\r\npublished: false\r\n---\r\nLabs are on Friday.")
    (root / "cs/b.md").write_text("+++\ndraft = true\n+++\nBring a pencil.")
    (root / "cs/c.md").write_text("---\ndraft: false\n---\nTo hide a page, write\ndraft: true")
    assert (scheduled_sync(course), visible(course), course.materials.count()) == ("", ["c.md"], 4)
    (root / "cs/b.md").write_text("+++\ndraft = false\n+++\nBring a pencil.")
    assert (scheduled_sync(course), visible(course)) == ("", ["b.md", "c.md"])


def test_what_could_not_be_read_is_told_by_the_command_and_the_page(root, course, command, staff_client):
    (root / "cs/empty.pdf").touch()
    (root / "cs/term.ics").write_text(calendar("UID:1; SUMMARY:Exam; DTSTART:20270316", "UID:2; SUMMARY:Trip"))
    for told in (command("sync", "CS101").err, words(staff_client(course).get(page("sources", course)))):
        assert "empty.pdf: It could not be read." in told and "term.ics: The event “Trip”" in told


def test_what_staff_hid_stays_hidden_when_it_is_moved_and_changed_at_once(root, course):
    scheduled_sync(course)
    edits.edit(course.materials.get(), {"staff_only": True}, "staff")
    for folder, seen in (("labs", []), ("talks", ["talks/a.md"])):
        (root / "cs/a.md").unlink(missing_ok=True)
        (root / "cs" / folder).mkdir()
        (root / "cs" / folder / "a.md").write_text(f"The {folder} are on Monday.")
        assert (scheduled_sync(course), visible(course)) == ("", seen)
