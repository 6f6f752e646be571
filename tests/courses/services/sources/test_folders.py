"""Which folders the operator and staff may add."""

import pytest

from courses import tasks
from tests.courses.admin.pages import page, words
from tests.courses.services.sources.scripted import visible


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
