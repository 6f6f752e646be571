"""The Share page, and the steps that lead to it."""

from datetime import date, timedelta

import lxml.html
import pytest
from django.contrib.auth.models import User
from django.test import Client

from courses.models import ClassLink, Course
from courses.services.course import first_steps, new_term
from courses.services.students import class_links
from tests.courses.admin.pages import outcome, page, words

ADD = "/admin/courses/course/add/"


@pytest.fixture
def course(home):
    return Course.objects.create(code='A&B "1"', term_start=date(2990, 1, 8), term_end=date(2990, 5, 1))


def test_an_instructor_makes_dates_renews_and_revokes_the_link(course, staff_client):
    client, share = staff_client(course), page("share", course)
    assert 'value="2990-05-01"' in client.get(share).text and not ClassLink.objects.exists()
    assert "is past" in client.post(share, {"make": "", "last_day": "2020-01-01"}).text
    assert not ClassLink.objects.exists()

    shown = client.post(share, {"make": "", "last_day": "2990-05-01"}, follow=True)
    address = shown.context["address"]
    frame = lxml.html.fromstring(lxml.html.fromstring(shown.text).get_element_by_id("frame").value)
    assert (frame.get("src"), frame.get("title")) == (address, 'Ask A&B "1"')
    assert "works through 1 May 2990" in words(shown) and Client().get(address).status_code == 200
    assert "has no last day" in words(client.post(share, {"save": ""}, follow=True))

    twice = [client.post(share, {"renew": "", "csrfmiddlewaretoken": "one"}, follow=True) for _ in range(2)]
    assert twice[0].context["address"] == twice[1].context["address"] != address
    assert "This course has none" in words(client.post(share, {"revoke": ""}, follow=True))
    assert "Nothing was saved" in words(client.post(share, {"save": ""}, follow=True))
    assert not ClassLink.objects.exists()


def test_an_assistant_sees_the_link_and_is_told_who_can_change_it(course, staff_client):
    client, secret = staff_client(course, "assistant"), class_links.ensure_link(course).secret

    assert secret in client.get(page("share", course)).text
    refused = client.post(page("share", course), {"revoke": ""})
    assert refused.status_code == 403 and "Only an instructor" in refused.text and ClassLink.objects.exists()


def test_a_new_term_moves_the_terms_days_and_gets_no_link(course):
    class_links.ensure_link(course)
    new = new_term.copy_course(course, "NEXT", "", timedelta(7))
    assert (new.term_start, new.term_end, class_links.link_of(new)) == (date(2990, 1, 15), date(2990, 5, 8), None)


def test_a_term_cannot_end_before_it_begins(course, staff_client):
    fields = {"code": course.code, "time_zone": "UTC", "term_end": "2989-01-01"}
    assert "before its first" in staff_client(course).post(page("change", course), fields).text


def test_the_first_steps_go_once_students_use_the_course(course, staff_client):
    client = staff_client(course)
    for _ in range(first_steps.IN_USE - 1):
        outcome(course)
    assert "First steps" in client.get(page("dashboard", course)).text
    outcome(course)
    assert "First steps" not in client.get(page("dashboard", course)).text


@pytest.mark.parametrize(
    ("allowed", "role", "password", "may"),
    [
        (False, "instructor", "secret", False),
        (True, "instructor", None, True),
        (True, "assistant", "secret", False),
        (True, None, "secret", True),
        (True, None, None, False),  # from an LMS, and a learner there by now
    ],
)
def test_who_may_add_a_course(course, client, settings, allowed, role, password, may):
    settings.ASKCOURSE_INSTRUCTORS_ADD_COURSES = allowed
    user = User.objects.create_user("teacher", password=password, is_staff=True)
    if role:
        course.memberships.create(user=user, role=role)
    client.force_login(user)

    assert ("Add a course" in client.get("/admin/").text) is may
    landed = client.post(ADD, {"code": "MINE", "time_zone": "UTC"}, follow=True)

    assert user.memberships.filter(course__code="MINE", role="instructor").exists() is may
    assert ("First steps" if may else "Your account does not allow this") in landed.text
