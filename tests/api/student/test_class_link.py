"""One address for the whole class."""

import re
from datetime import UTC, date, datetime

import pytest
import time_machine
from django.test import Client

from courses.models import ClassLink, Course
from courses.services.students import class_links, links
from tests.courses.admin.pages import EXAM, WHERE


@pytest.fixture
def course(make_course):
    return make_course({"exam.md": EXAM})


@pytest.fixture
def link(command):
    return lambda *options: command("link", "cs101", *options).out.splitlines()[-1]


def citation_in(answer):
    return re.search(r'href="([^"#]+/sources/[^"#]+)', answer["html"])[1]


def test_a_visitor_needs_no_account_and_keeps_their_own_conversations(course, link, student, client):
    page = client.get(link())
    answer = student(page=page).ask(WHERE, conversation="one")

    assert "Z91" in client.get(citation_in(answer)).text
    assert "X-Frame-Options" not in page and page["Referrer-Policy"] == "strict-origin"
    assert course.class_link.secret not in page.text
    assert student(page=Client().get(link())).get("conversations") == []
    assert [one["id"] for one in student(page=client.get(link("--renew"))).get("conversations")] == ["one"]
    assert course.outcomes.get().student and not course.outcomes.get().trial


def test_over_https_the_cookie_lasts_and_works_in_frames(course, link, client):
    cookie = client.get(link().replace("http:", "https:"), secure=True).cookies["askcourse_visitor"]
    assert (cookie["samesite"], cookie["secure"], cookie["httponly"]) == ("None; Partitioned", True, True)
    assert cookie["max-age"] > 365 * 86400


def test_the_name_that_a_page_kept_counts_for_visitors_alone(course, link, student):
    first = Client().get(link())
    student(page=first).ask(WHERE, conversation="one")
    kept = {"X-Visitor": first.context["visitor"]}

    for holder, count in ((student(page=Client().get(link())), 1), (student(course), 0)):
        assert len(holder.client.get("/student/conversations", headers=kept).json()) == count


@pytest.mark.parametrize("how", ["--renew", "--revoke", "its last day"])
def test_the_end_of_a_link_ends_its_pages_and_citations_and_no_others(course, link, student, client, how):
    address, enrolled = link(), student(course)
    page = client.get(address)
    visitor = student(page=page)
    cited = [citation_in(visitor.ask(WHERE, conversation="one")), citation_in(visitor.get("conversations/one")[0])]
    others = citation_in(enrolled.ask(WHERE))

    link(how) if how.startswith("--") else ClassLink.objects.update(last_day=date(2020, 1, 1))

    for gone in (address, f"/ask/{page.context['token']}/", *cited, f"{cited[0]}original"):
        response = client.get(gone)
        assert response.status_code in (403, 404) and "Ask your instructor" in response.text
    assert "Ask your instructor" in visitor.post("ask", question=WHERE).json()["detail"]
    assert visitor.client.get("/student/conversations").status_code == 401
    assert client.get(others).status_code == 200 and "Z91" in enrolled.ask(WHERE)["html"]


def test_the_last_day_ends_at_the_courses_midnight(home, link, client, command):
    Course.objects.create(code="CS101", time_zone="America/Los_Angeles")
    with time_machine.travel(datetime(2027, 7, 1, 6, 59, tzinfo=UTC)):
        assert client.get(link("--until", "2027-06-30")).status_code == 200
        assert client.get(address := link("--renew")).status_code == 200
    with time_machine.travel(datetime(2027, 7, 1, 7, 1, tzinfo=UTC)):
        assert client.get(address).status_code == 404
        assert "ended on 2027-06-30" in command("link", "CS101").err
        assert client.get(link("--renew")).status_code == 200


def test_dropping_cookies_gets_round_only_the_visitors_own_limit(course, link, student, settings):
    settings.ASKCOURSE_QUOTAS = settings.ASKCOURSE_QUOTAS | {"student_day": 1, "class_link_day": 2}
    elsewhere = links.class_address(class_links.ensure_link(Course.objects.create(code="OTHER")))

    def asks(holder):
        response = holder.post("ask", question=WHERE)
        return response.json()["detail"] if response.status_code == 429 else bool(response.getvalue())

    def newcomer(address=None):
        return student(page=Client().get(address or link()))

    with time_machine.travel(datetime(2027, 3, 1, 12, tzinfo=UTC)):
        first = newcomer()
        assert asks(first) is True and "You have reached" in asks(first)
        assert asks(newcomer()) is True and "This class has reached its limit of 2" in asks(newcomer())
        assert [asks(one) for one in (student(course), newcomer(elsewhere), newcomer(link("--renew")))] == [True] * 3


def test_the_command_prints_one_link_and_names_each_mistake(home, command, link, settings):
    settings.ASKCOURSE_URL = "https://ask.example.edu"
    Course.objects.create(code="CS101")
    address = link()

    for words, cause in {
        ("NONE",): "no course called",
        ("CS101", "--renew", "--revoke"): "no other option",
        ("CS101", "--renew", "--until", "soon"): "needs a day",
        ("CS101", "--renew", "--until", "2020-01-01"): "is past",
    }.items():
        ran = command("link", *words)
        assert ran.status == 1 and cause in ran.err and not ran.out
    assert link("--until", "none") == address and address.startswith("https://ask.example.edu/join/")
    assert "Revoked" in link("--revoke") and "has no class link" in link("--revoke")
    assert link() != address
