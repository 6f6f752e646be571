"""Where a good launch leads."""

from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from courses.models import Course, Membership
from courses.models.lti import LtiPlatform
from tests.api.lti.lms import INSTRUCTOR, LEARNER, ROLE

FRAMED = {"Sec-Fetch-Dest": "iframe"}


def test_an_instructors_first_launch_makes_the_course_and_opens_its_admin(launch):
    assert "has not set up" in launch().text and not Course.objects.exists()

    first, second = launch(user="t", roles=[INSTRUCTOR]), launch(user="t", roles=[INSTRUCTOR])

    course, user = Course.objects.get(), User.objects.get()
    assert (course.code, course.title) == ("BIO200", "Cell Biology")
    assert first.wsgi_request.path == second.wsgi_request.path == f"/admin/courses/course/{course.pk}/dashboard/"
    assert (first.status_code, first["X-Frame-Options"]) == (200, "DENY")
    assert not (user.is_superuser or user.has_usable_password() or user.email)
    with time_machine.travel(timezone.now() + timedelta(hours=13)):
        assert first.client.get(first.wsgi_request.path).status_code == 302


@pytest.mark.parametrize(
    ("roles", "staff_role"),
    [
        ([LEARNER], None),
        ([LEARNER, f"{ROLE}institution/person#Instructor", f"{ROLE}institution/person#Administrator"], None),
        ([f"{ROLE}membership#Mentor"], None),
        ([INSTRUCTOR, LEARNER], "instructor"),
        ([INSTRUCTOR, f"{ROLE}membership/Instructor#TeachingAssistant"], "assistant"),
        ([INSTRUCTOR, f"{ROLE}membership/Instructor#Grader"], "assistant"),
        ([INSTRUCTOR, f"{ROLE}membership/Instructor#Lecturer"], "instructor"),
        ([f"{ROLE}membership#ContentDeveloper"], "assistant"),
    ],
)
def test_the_role_in_the_course_decides_and_a_shared_email_does_not(launch, roles, staff_role):
    launch(user="teacher", roles=[INSTRUCTOR])

    page = launch(user="other", roles=roles)

    joined = Membership.objects.filter(user__lti_account__subject="other").values_list("role", flat=True)
    assert (page.status_code, list(joined)) == (200, [staff_role] if staff_role else [])
    assert page.wsgi_request.path.startswith("/admin/" if staff_role else "/ask/")
    assert User.objects.count() == (2 if staff_role else 1)


def test_staff_who_become_learners_or_are_switched_off_lose_the_admin(launch):
    admin_page = launch(user="t", roles=[INSTRUCTOR])

    launch(user="t", roles=[LEARNER])

    assert admin_page.client.get(admin_page.wsgi_request.path).status_code == 404
    User.objects.update(is_active=False)
    assert "switched off" in launch(user="t", roles=[INSTRUCTOR]).text and not Membership.objects.exists()


def test_a_code_joins_an_existing_course_only_if_the_operator_allows_it_and_only_once(launch):
    existing = Course.objects.create(code="bio200")

    def course_of(context):
        return launch(user=context, roles=[INSTRUCTOR], context=context).context["course"]

    assert course_of("first").code == "BIO200-2"
    LtiPlatform.objects.update(link_by_code=True)
    assert course_of("second") == existing
    assert course_of("third").code == "BIO200-3"


@pytest.mark.parametrize(
    ("label", "code"), [("2026/27 Bio\n1", "2026-27 Bio 1"), ("", "Cell Biology"), ("../", "course"), ("생물", "생물")]
)
def test_any_label_makes_a_valid_code(launch, label, code):
    launch(roles=[INSTRUCTOR], label=label)

    Course.objects.get(code=code).clean_fields(exclude=["configuration", "active_build"])


def test_in_a_frame_staff_get_a_ticket_to_the_admin_that_signs_in_one_browser(launch):
    launch(roles=[INSTRUCTOR])
    page = launch(roles=[INSTRUCTOR], headers=FRAMED)
    ticket, window = {"ticket": page.context["ticket"]}, Client()

    assert "X-Frame-Options" not in page and "_auth_user_id" not in page.client.session
    assert User.objects.get().last_login  # or a colleague could have a link that sets its password
    assert window.post("/lti/enter", ticket, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert window.post("/lti/enter", ticket, headers={"Origin": "https://example.edu"}).status_code == 403
    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert window.post("/lti/enter", ticket).status_code == 403
    assert [window.post("/lti/enter", ticket).status_code for _ in range(2)] == [302, 302]
    assert Client().post("/lti/enter", ticket).status_code == 403
    assert "You see what students see" in window.get(page.context["preview"]).text


def test_a_frame_without_cookies_is_offered_a_new_window_before_the_lms_is_asked(client, lms, launch):
    launch(user="t", roles=[INSTRUCTOR])
    lms.visit.user, lms.visit.roles = "s", [LEARNER]

    offer = Client().get(Client().get(lms.login_address()).url)

    assert 'target="_blank"' in offer.text and "X-Frame-Options" not in offer
    form = lms.authorize(client.get(client.get(offer.context["address"]).url).url)
    assert "Your question" in client.post("/lti/launch", form, follow=True).text
