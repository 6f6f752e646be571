from datetime import UTC, datetime

import pytest

from courses.models import ApprovedAnswer, Course, Material
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.index import build_runner
from courses.services.review import approved
from tests.courses.admin.pages import EXAM, WHERE, page


@pytest.fixture
def course(make_course):
    course = make_course({"exam.md": EXAM, "key.md": "The solution is 42."})
    course.materials.filter(name="key.md").update(staff_only=True)
    Course.objects.update(time_zone="Europe/Berlin")
    return Course.objects.get()


def step(client, course, name, moment="", **more):
    ticked = {"materials": list(course.materials.values_list("pk", flat=True))}
    return client.post(page("release", course), {"step": name, "moment": moment} | (more or ticked), follow=True).text


def tried(client, course, **fields):
    return client.post(page("try", course), {"question": WHERE, **fields}).text


def test_a_release_in_bulk_is_on_the_courses_clock_and_applies_at_once(course, staff_client):
    client = staff_client(course)
    assert "Z91" in ask("CS101", WHERE)["answer"]

    shown = step(client, course, "release-at", "2099-03-01T09:00")

    assert set(course.materials.values_list("release_at", flat=True)) == {datetime(2099, 3, 1, 8, tzinfo=UTC)}
    assert "1 Mar 2099, 09:00" in shown and "Still staff only, so students will not get them: key.md" in shown
    assert ask("CS101", WHERE)["status"] == "refused"
    assert ["Z91" in tried(client, course, at=f"2099-03-01T{hour}") for hour in ("08:59", "09:00")] == [False, True]
    for name, answers in [("release-now", True), ("withdraw-now", False), ("release-now", True), ("staff-only", False)]:
        step(client, course, name)
        assert ("Z91" in ask("CS101", WHERE)["answer"]) == answers, name
    client.post(f"{page('release', course)}?q=exam", {"step": "for-students", "every": "on"})
    assert dict(course.materials.values_list("name", "staff_only")) == {"exam.md": False, "key.md": True}


def test_a_step_that_cannot_be_taken_changes_nothing(course, make_course, staff_client):
    client, foreign = staff_client(course), make_course({"a.md": "Some text."}, code="OTHER").materials.get()
    course.materials.filter(name="key.md").update(release_at=datetime(2099, 1, 1, tzinfo=UTC))

    assert "key.md would be withdrawn before it is released" in step(client, course, "withdraw-at", "2098-01-01T00:00")
    assert "Give the date and time" in step(client, course, "withdraw-at")
    assert "may not exist" in step(client, course, "withdraw-at", "2027-03-28T02:30")
    assert "Give a year" in step(client, course, "withdraw-at", "0001-01-01T00:00")
    assert "Tick the materials" in step(client, course, "withdraw-now", materials=[foreign.pk, "x", "9" * 30])
    assert not Material.objects.exclude(withdraw_at=None)


def test_a_copy_keeps_the_hour_and_stands_without_its_original(
    course, staff_client, django_capture_on_commit_callbacks
):
    client, exam = staff_client(course), course.materials.get(name="exam.md")
    course.materials.update(release_at=datetime(2020, 1, 13, 8, tzinfo=UTC))
    courses.configure(course, ["cache.size=7", "verdict.answer=0.7", 'verdict.refit={"unfitted": 1}'])
    answer = ApprovedAnswer(course=course, questions=[WHERE], text="Last term's room.")
    approved.save_approved(answer, [approved.source_in(exam, "room Z91")])
    ask("CS101", WHERE)
    dates = {"old_start": "2020-01-06", "new_start": "2020-07-06"}

    assert "already a course" in client.post(page("copy", course), {"code": "cs101", **dates}).text
    client.post(page("copy", course), {"code": "CS101-summer", **dates})
    with django_capture_on_commit_callbacks(execute=True):
        courses.delete_course(course)
    new = Course.objects.get()
    build_runner.build_now(new)

    assert set(new.materials.values_list("release_at", flat=True)) == {datetime(2020, 7, 13, 7, tzinfo=UTC)}
    assert new.materials.get(name="key.md").staff_only and new.configuration == {"cache": {"size": 7}}
    assert new.active_build.embedded_count == 0 and not new.outcomes.exists()
    assert "Z91" in ask(new.code, WHERE)["answer"]
    assert "Copied from an earlier term" in client.get(page("review", new)).text
