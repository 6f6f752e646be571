"""Which account and course a teacher's launch leads to, and how the staff are named and ranked."""

from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from courses.models import Course, LtiAccount, LtiCourseLink, Membership
from tests.api.lti.lms import INSTRUCTOR, LEARNER, ROLE
from tests.courses.admin.pages import page, words

TEACHER = {"user": "t", "roles": [INSTRUCTOR], "claims": {"name": "Teacher One"}}
ASSISTANT = {"user": "a", "roles": [INSTRUCTOR, f"{ROLE}membership/Instructor#TeachingAssistant"]}
SIGN_IN = {"username": "owner", "password": "secret"}


@pytest.fixture
def prepared(home):
    course = Course.objects.create(code="BIO200")
    course.materials.create(name="syllabus.md")
    course.memberships.create(user=User.objects.create_user(**SIGN_IN, is_staff=True))
    return course


def staff_page(launched):
    """Posts to it, or with no fields opens it."""
    client, address = launched.client, page("staff", launched.context["course"])
    client.handler.enforce_csrf_checks = False
    return lambda **fields: words(client.post(address, fields, follow=True) if fields else client.get(address))


def test_a_first_launch_links_the_prepared_course_under_its_own_account(prepared, launch, choose):
    offer = launch(**TEACHER, afresh=False)
    assert "Come back later" in launch().text
    assert "Sign in, and choose" in choose(offer, course=prepared.pk).text
    assert "correct username" in choose(offer, **SIGN_IN | {"password": "wrong"}).text
    assert not LtiAccount.objects.exists()

    linked = choose(choose(offer, **SIGN_IN), course=prepared.pk)

    assert linked.wsgi_request.path == launch(**TEACHER).wsgi_request.path == page("materials", prepared)
    assert (User.objects.get().username, Course.objects.get()) == ("owner", prepared)
    assert launch().context["course"] == prepared
    assert "owner (Teacher One)" in staff_page(linked)()


def test_only_a_course_that_one_instructs_can_be_linked(prepared, launch, choose):
    Membership.objects.update(role="assistant")
    signed_in = choose(launch(**TEACHER, afresh=False), **SIGN_IN)

    for course in (prepared.pk, Course.objects.create(code="OTHER").pk, "x"):
        assert "of which you are an instructor" in choose(signed_in, course=course).text
    assert not LtiCourseLink.objects.exists()


def test_the_choice_needs_a_recent_launch_in_this_browser(prepared, launch, choose, log_in):
    offer = launch(**TEACHER, afresh=False)

    assert "has expired" in Client().post("/lti/choose", SIGN_IN | {"launch": offer.context["nonce"]}).text
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        assert "has expired" in choose(offer, **SIGN_IN).text
    offer.client.post("/lti/launch", log_in(offer.client, **TEACHER, context="another"))
    assert "in another window" in choose(offer, **SIGN_IN).text and not LtiAccount.objects.exists()


def test_guesses_at_the_password_are_limited(prepared, launch, choose):
    offer = launch(**TEACHER, afresh=False)
    for _ in range(5):
        choose(offer, **SIGN_IN | {"password": "wrong"})
    assert "too many wrong passwords" in choose(offer, **SIGN_IN).text


def test_an_empty_second_course_under_a_second_account_can_be_put_right(prepared, launch, choose):
    launch(**TEACHER)
    again = launch(**TEACHER)
    assert again.context["course"].code == "BIO200-2" and "link that one instead" in again.text
    again.context["course"].memberships.create(user=User.objects.get(username="owner"), role="assistant")

    choose(choose(again.client.get("/lti/choose"), **SIGN_IN), course=prepared.pk)

    assert launch().context["course"] == prepared and "link that one" not in launch(**TEACHER).text
    assert [one.role for one in User.objects.get().memberships.all()] == ["instructor"] * 2


def test_a_colleague_cannot_move_a_course_that_was_linked_meanwhile(prepared, launch, choose):
    other = Course.objects.create(code="OTHER")
    other.memberships.create(user=User.objects.create_user("other", password="secret", is_staff=True))
    late = choose(launch(user="o", roles=[INSTRUCTOR], afresh=False), username="other", password="secret")
    choose(choose(launch(**TEACHER, afresh=False), **SIGN_IN), course=prepared.pk)

    assert "linked this course meanwhile" in choose(late, course=other.pk).text
    assert choose(late, **{"continue": ""}).context["course"] == prepared and Course.objects.count() == 2


def test_in_a_linked_course_newcomers_are_asked_only_while_an_account_could_be_theirs(prepared, lms, launch, choose):
    prepared.lti_links.create(platform=lms.platform, deployment_id="7:first", context_id="context-1")
    Membership.objects.update(role="assistant")

    asked = launch(**TEACHER, afresh=False)
    assert "Continue to BIO200" in asked.text and choose(asked, **SIGN_IN).context["course"] == prepared
    assert launch(**ASSISTANT, afresh=False).context["course"] == prepared
    launch(user="t", roles=[LEARNER])
    assert prepared.memberships.get(user__username="owner").role == "assistant"  # given here, and not the LMS's


def test_a_launch_never_signs_in_an_operator(prepared, launch, choose):
    User.objects.update(is_superuser=True)
    assert choose(choose(launch(**TEACHER, afresh=False), **SIGN_IN), course=prepared.pk).context["course"] == prepared

    assert launch(**TEACHER).wsgi_request.path == "/admin/login/"
    elsewhere = launch(**TEACHER, context="another", afresh=False)
    assert "Sign in, and choose" in choose(elsewhere, course=prepared.pk).text
    assert "_auth_user_id" not in elsewhere.client.session and User.objects.count() == 1


def test_an_assistant_cannot_start_the_course_ahead_of_its_teacher(launch):
    assert "has to open askcourse first" in launch(**ASSISTANT).text
    assert not Course.objects.exists() and not User.objects.exists()


def test_colleagues_have_names_from_the_lms_or_their_own(launch):
    teacher, nameless = staff_page(launch(**TEACHER)), launch(**ASSISTANT)
    launch(user="g", roles=[INSTRUCTOR], claims={"given_name": "Teacher", "family_name": "Two"})
    assert "Tell your colleagues who you are" in nameless.text and "Unnamed LMS colleague" in teacher()

    assert "1 to 150 characters" in staff_page(nameless)(own_name=" ")
    staff_page(nameless)(own_name="Assistant One")
    launch(**ASSISTANT)
    launch(**TEACHER | {"claims": {"name": "Teacher Renamed"}})

    assert all(name in teacher() for name in ("Assistant One", "Teacher Renamed", "Teacher Two"))
    assert "lti-" not in teacher() + words(nameless)


def test_a_role_follows_the_lms_until_it_is_changed_here(launch):
    teacher = staff_page(launch(**TEACHER))

    def role_after(**visit):
        launch(**visit)
        return Membership.objects.get(user__lti_account__subject="a").role

    assert "keeps at least one instructor" in teacher(assistant=Membership.objects.get().pk)
    assert [role_after(**ASSISTANT), role_after(user="a", roles=[INSTRUCTOR])] == ["assistant", "instructor"]
    member = Membership.objects.latest("pk").pk
    teacher(assistant=member)
    assert role_after(user="a", roles=[INSTRUCTOR]) == "assistant"
    assert "Only an instructor" in staff_page(launch(**ASSISTANT))(instructor=member)
    teacher(instructor=member)
    assert role_after(**ASSISTANT) == "instructor"
