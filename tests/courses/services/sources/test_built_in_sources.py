"""The website, the calendar and the folder, from the command to the answer."""

import shutil

import pytest
import time_machine

from courses.models import CourseSource
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.materials import edits
from ragcore.sources import web
from tests.courses.services.sources.scripted import visible
from tests.plugins.sources.site import calendar, page, serving
from tests.support import sample

ALL = ["index.html", "new.html", "news (page=2).html", "news.html", "notes/week 1.txt"]


@pytest.fixture
def sync(command):
    return lambda: command("sync", "CS101")


@pytest.fixture
def site(course, command, sync):
    links = [
        "index.html",
        "notes/week%201.txt",
        "old",
        "news",
        "drafts/key.html",
        "/other/",
        "logo.png",
        "quiet",
        "dead",
    ]
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /cs/drafts/\n",
        "/cs": (301, {"Location": "/cs/"}),
        **dict.fromkeys(["/cs/", "/cs/index.html"], page("Welcome to the course.", *links)),
        "/cs/notes/week%201.txt": [(429, {"Retry-After": "0"}), "The midterm exam is in room Z91."],
        "/cs/old": (302, {"Location": "new.html"}),
        "/cs/new.html": page("Labs are on Friday."),
        "/cs/news": page("The quiz is graded.", "?page=2"),
        "/cs/news?page=2": page("The term begins."),
        "/cs/quiet": '<meta name="robots" content="noindex"><p>Not for search.</p>',
        **dict.fromkeys(["/cs/drafts/key.html", "/other/"], page("The answer is 42.")),
    }
    with serving(pages) as site:
        command("source", "CS101", "add", "website", f"{site.url}/cs", "--option", "pause=0")
        ran = sync()
        assert (ran.status, visible(course), "The link to dead gives status 404" in ran.err) == (0, ALL, True)
        assert {"/other/", "/cs/drafts/key.html", "/cs/logo.png"}.isdisjoint(path for path, _ in site.log)
        site.sent()
        yield site


def test_a_website_is_cited_and_only_its_changes_are_sent_again(site, sync, course):
    cited = ask("CS101", "Which room is the midterm exam in?")["citations"][0]
    assert cited["source_url"] == f"{site.url}/cs/notes/week%201.txt"
    assert ("nothing changed" in sync().out, site.sent()) == (True, [])
    site.modified = "Mon, 01 Mar 2027 09:00:00 GMT"
    site.pages["/cs/new.html"] = page("Labs are on Monday.")
    assert ": 1 changed." in sync().out
    months = dict(course.materials.values_list("name", "issued_at__month"))
    assert (months["new.html"], months["index.html"]) == (3, 2)


@pytest.mark.parametrize("reply", [(404, {}), (403, {}), (302, {"Location": "/login"})])
def test_a_page_that_is_gone_or_closed_is_removed(site, sync, course, reply):
    site.pages["/cs/new.html"] = reply
    assert (sync().status, set(ALL) - set(visible(course))) == (0, {"new.html"})


def test_a_page_that_fails_stays_with_those_behind_it(site, sync, course):
    site.pages |= {"/cs/news": (500, {}), "/cs/new.html": (410, {})}
    ran = sync()
    assert (ran.status, "news.html: failed" in ran.err, set(ALL) - set(visible(course))) == (1, True, {"new.html"})


def test_a_link_that_never_works_holds_nothing_up(site, sync, course):
    site.pages["/cs/dead"] = site.pages["/cs/script"] = (500, {})
    site.pages["/cs/new.html"] = page("Labs are on Monday.", "script")
    ran = sync()
    assert (ran.status, "script: failed" in ran.err, "new.html: changed" in ran.out) == (1, True, True)
    site.pages["/cs/news"] = page("The quiz is graded.")
    assert (sync().status, set(ALL) - set(visible(course))) == (1, {"news (page=2).html"})


def test_a_failure_does_not_bring_back_a_page_that_was_closed(site, sync, course):
    edits.edit(course.materials.get(name="new.html"), {"title": "Labs"}, "staff")
    for status in (403, 500):
        site.pages["/cs/new.html"] = (status, {})
        sync()
        assert set(ALL) - set(visible(course)) == {"new.html"}


def test_pages_that_may_lie_behind_a_new_one_that_fails_stay(site, sync, course):
    site.pages |= {"/cs/news": page("The quiz is graded.", "archive"), "/cs/archive": (500, {})}
    for _ in range(2):
        assert (sync().status, visible(course)) == (1, ALL)


@pytest.mark.parametrize("reply", [(503, {}), (404, {}), (429, {}), (302, {"Location": "/login"}), "<p>Back soon.</p>"])
def test_an_outage_removes_nothing(site, sync, course, reply):
    site.pages, site.otherwise = {}, reply
    assert (sync().status, visible(course)) == (1, ALL)


def test_a_site_that_begins_to_refuse_during_a_crawl_loses_nothing(site, sync, course):
    site.pages = {"/cs": site.pages["/cs"], "/cs/": [site.pages["/cs/"], (403, {})]}
    site.otherwise = (403, {})
    assert (sync().status, visible(course)) == (1, ALL)


def test_the_limit_keeps_new_pages_out_and_loses_none(site, sync, course, command):
    command("source", "CS101", "add", "website", f"{site.url}/cs", "--option", "pause=0", "--option", "max_pages=2")
    site.pages["/cs/"] = site.pages["/cs/index.html"] = page("Welcome.", "contents")
    site.pages["/cs/contents"] = page("Contents.", "news")
    assert ("larger than the limits" in sync().err, visible(course)) == (True, ALL)


def test_robots_txt_sets_the_pace(site, sync, monkeypatch):
    waits = []
    monkeypatch.setattr(web.GuardedClient, "wait", lambda self, seconds: waits.append(seconds))
    site.pages["/robots.txt"] += "Crawl-delay: 5\n"
    assert (sync().status, set(waits)) == (0, {5})


def test_a_host_that_is_not_listed_is_never_asked(site, sync, settings):
    settings.ASKCOURSE_SOURCE_HOSTS = []
    assert ("ASKCOURSE_SOURCE_HOSTS" in sync().err, site.log) == (True, [])


EVENTS = [
    "UID:1; DTSTAMP:20270101T000000Z; SUMMARY:Homework 3 due; DTSTART:20270305T045900Z",
    "UID:2; SUMMARY:Quiz; DTSTART:20270222T150000Z; RRULE:FREQ=WEEKLY;COUNT=4; EXDATE:20270308T150000Z",
    "UID:3; DTSTAMP:20270101T000000Z; SUMMARY:Homework 4 due; DTSTART:20270304T150000Z; CLASS:PRIVATE",
]


@time_machine.travel("2027-03-02 12:00 +0000")
def test_a_feed_answers_in_the_course_s_zone_and_its_address_stays_secret(course, command, sync):
    course.time_zone = "America/New_York"
    course.save()
    feed = [(429, {"Retry-After": "0"}), calendar(*EVENTS)]
    with serving({"/s3cret-path": (302, {"Location": "/feed.ics"}), "/feed.ics": feed}) as site:
        said = [command("source", "CS101", "add", "calendar", f"{site.url}/s3cret-path"), sync()]
        due = ask("CS101", "What is due this week?")["answer"]
        assert "Thursday 4 March 2027 | Homework 3 due | 23:59" in due and "Homework 4" not in due
        assert "15 March 2027" in ask("CS101", "When is the next quiz?")["answer"]
        site.pages["/feed.ics"] = calendar(*reversed(EVENTS)).replace("20270101", "20270302")
        assert "nothing changed" in sync().out
        for broken in ("<html>Sign in</html>", calendar(*EVENTS)[:-60], (500, {})):
            site.pages["/feed.ics"] = broken
            said.append(sync())
            assert (said[-1].status, visible(course)) == (1, ["Calendar.ics"])
    assert "s3cret" not in f"{said} {command('source', 'CS101', 'list')} {list(CourseSource.objects.values())}"


def test_an_uploaded_calendar_is_read_the_same_way(make_course):
    make_course({"course.ics": sample("cases/ics-course-calendar.ics").read_bytes()})
    for question, fact in (("When is the midterm?", "16 March 2027"), ("Where is the midterm exam?", "Lab 7")):
        answer = ask("CS101", question)
        assert answer["status"] != "refused" and fact in answer["answer"], answer


def test_a_folder_is_mirrored_but_not_while_it_is_unmounted(home, light, command, sync, write_files):
    folder = write_files({"week 2/a.md": "Labs are on Friday.", "b.md": "Bring a pencil.", ".git/HEAD": "main"})
    command("source", "CS101", "add", "folder", folder)
    course = courses.find_course("CS101")
    assert (sync().status, visible(course)) == (0, ["b.md", "week 2/a.md"])
    assert not course.materials.exclude(issued_at=None)
    (folder / "b.md").unlink()
    (folder / "week 2/a.md").touch()
    assert ": 1 removed." in sync().out
    shutil.rmtree(folder / "week 2")
    assert ("mounted" in sync().err, visible(course)) == (True, ["week 2/a.md"])
