"""Canvas and Moodle, from connecting through syncs to a student's answer."""

import json
from datetime import UTC, datetime

import httpx
import pytest
import time_machine
from django.urls import reverse

from courses.services.course import courses
from tests.plugins.sources.lms import canvas_server, moodle_server
from tests.plugins.sources.lms.loopback import Reply

MIDTERM, MOVED = "The midterm exam is on 16 March in Lab 7.", "I have moved the midterm to 23 March."
PARKING = "Students park in the north lot."
DUE = "Essay 2 is due on Tuesday 9 March 2027 at 23:59 EST."
TRIP = "Field trip is on Friday 12 March 2027 from 09:00 to 11:00 EST"


def seconds(*moment):
    return int(datetime(*moment, tzinfo=UTC).timestamp())


@pytest.fixture(autouse=True)
def in_march():
    with time_machine.travel(datetime(2027, 3, 1, 12, tzinfo=UTC)):
        yield


@pytest.fixture
def course(home):
    """With the real models."""
    course = courses.ensure_course("CS101", "en")
    course.time_zone = "America/New_York"
    course.save()
    return course


@pytest.fixture
def ask(command):
    return lambda question, *more: json.loads(command("ask", "CS101", question, "--json", *more).out)


def check_answers(ask, essay_url):
    due = ask("When is Essay 2 due?")
    assert DUE in due["answer"] and due["citations"][0]["source_url"] == essay_url
    assert DUE in ask("What is due next week?")["answer"]
    assert TRIP in ask("When is the next field trip?")["answer"]
    assert ask("When is the midterm?")["answer"].startswith(f"Latest, from Snow (20 February 2027):\n\n{MOVED}")
    assert PARKING in ask("Where do students park?")["answer"]


def downloads(lms):
    return [one for one in lms.requests if "download" in one.path or "pluginfile" in one.path]


def test_canvas(course, command, ask, staff_client, settings, caplog):
    with canvas_server.Canvas() as canvas:
        canvas.most_per_page, canvas.course["_syllabus_body"] = 1, MIDTERM
        canvas.assignment("Essay 1", "Describe a glacier.", due_at="2027-02-10T04:59:00Z")
        essay = canvas.assignment("Essay 2", "Compare two rivers.", due_at="2027-03-10T04:59:00Z")
        canvas.announcement("Snow", MOVED, posted_at="2027-02-20T12:00:00Z")
        canvas.event("Field trip", start_at="2027-03-12T14:00:00Z", end_at="2027-03-12T16:00:00Z")
        canvas.file("parking.txt", PARKING, folder := canvas.folder("Campus"))
        canvas.page("Lab code", "The code of the lab's door is 4711.", {"unlock_at": "2027-03-02T09:00:00Z"})
        settings.ASKCOURSE_OAUTH_KEYS = {"127.0.0.1": (canvas_server.CLIENT_ID, canvas_server.CLIENT_SECRET)}
        teacher, form = staff_client(course), reverse("admin:courses_course_source", args=[course.pk, "canvas"])
        sign_in = teacher.post(form, {"address": f"{canvas.address}/modules"}).url
        pages = [teacher.get(httpx.get(sign_in, trust_env=False).headers["location"], follow=True)]
        canvas.fail("/files ", canvas_server.THROTTLED_BY_403, times=1)
        canvas.fail("/pages ", canvas_server.BAD_TOKEN, times=1)
        assert command("sync", "CS101").status == 0
        check_answers(ask, essay["html_url"])
        assert "4711" not in str(ask("What is the code of the lab's door?"))
        assert "4711" in ask("What is the code of the lab's door?", "--at", "2027-03-02T10:00Z")["answer"]

        canvas.fail("'page': ['2']", Reply(status=502))
        assert command("sync", "CS101").status == 1 and course.materials.count() == 7
        canvas.faults.clear()
        folder["locked"], essay["due_at"] = True, "2027-03-12T04:59:00Z"
        assert command("sync", "CS101").status == 0 and len(downloads(canvas)) == 1
        assert "north lot" not in str(ask("Where do students park?"))
        assert "Thursday 11 March" in ask("When is Essay 2 due?")["answer"]
        canvas.course["workflow_state"] = "unpublished"
        assert command("sync", "CS101").status == 0 and ask("When is Essay 2 due?")["status"] == "refused"

        pages.append(teacher.get(reverse("admin:courses_course_sources", args=[course.pk])))
        said = f"{[page.content for page in pages]} {caplog.text} {canvas.store.requests}"
        assert not any(secret in said for secret in ("7~", canvas_server.CLIENT_SECRET, "verifier"))
        assert command("source", "CS101", "remove", course.sources.get().pk).status == 0
        assert canvas.refresh_token is None and not course.materials.exists()


def test_moodle(course, command, ask, monkeypatch, caplog):
    with moodle_server.Moodle() as moodle:
        moodle.redirects_downloads = True
        moodle.page("Syllabus", MIDTERM)
        moodle.assignment("Essay 1", "Describe a glacier.", duedate=seconds(2027, 2, 10, 4, 59))
        essay = moodle.assignment("Essay 2", "Compare two rivers.", duedate=seconds(2027, 3, 10, 4, 59))
        moodle.forum("Avisos", moodle.discussion("Snow", MOVED, created=seconds(2027, 2, 20, 12)))
        moodle.event("Field trip", timestart=seconds(2027, 3, 12, 14), timeduration=7200)
        parking = moodle.resource("Parking", "parking.txt", PARKING)

        def sync(token):
            monkeypatch.setenv("ASKCOURSE_SOURCE_TOKEN", token)
            assert command("source", "CS101", "add", "moodle", moodle.address).status == 0
            return command("sync", "CS101")

        refused = sync(moodle_server.TEACHER)
        assert refused.status == 1 and "only as a student" in refused.err and not course.materials.exists()
        moodle.fail("get_contents", Reply(status=429), times=1)
        assert sync(moodle_server.STUDENT).status == 0
        check_answers(ask, essay["url"])

        moodle.fail("get_forum_discussions", moodle_server.error("invalidtoken"), times=1)
        expired = command("sync", "CS101")
        assert expired.status == 1 and "Give a new one" in expired.err and course.materials.count() == 6
        parking["visibleoncoursepage"] = 0
        assert command("sync", "CS101").status == 0 and len(downloads(moodle)) == 2
        assert "north lot" not in str(ask("Where do students park?"))
        parking["contents"][0] |= {"_text": "Students park in the south lot.", "timemodified": seconds(2027, 3, 1)}
        parking["visibleoncoursepage"], essay["visible"] = 1, 0
        assert command("sync", "CS101").status == 0 and len(downloads(moodle)) == 3
        assert "south lot" in ask("Where do students park?")["answer"]
        assert "9 March" not in str(ask("When is Essay 2 due?"))

        moodle.shows_course, held = False, set(course.materials.values_list("pk"))
        assert "course is shown" in command("sync", "CS101").err
        moodle.fail("get_contents", moodle_server.error("sitemaintenance"), times=1)
        assert command("sync", "CS101").status == 1 and "south lot" not in str(ask("Where do students park?"))
        moodle.shows_course = True
        assert command("sync", "CS101").status == 0 and set(course.materials.values_list("pk")) == held
        assert "south lot" in ask("Where do students park?")["answer"] and len(downloads(moodle)) == 3
        assert moodle_server.STUDENT not in f"{expired.err} {caplog.text} {moodle.store.requests}"
