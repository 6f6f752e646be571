import re
from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from courses.models import Course
from courses.services.accounts import logins
from tests.courses.admin.pages import page

PASSWORD = "seven green teapots"


@pytest.fixture
def course(home):
    return Course.objects.create(code="CS101")


def add(client, course, username, **more):
    return client.post(page("staff", course), {"username": username, "role": "assistant", **more})


def link_in(response):
    found = re.search(r"http://testserver(/welcome/[^<]+)", response.text)
    return found and found[1]


def works(link):
    return "Choose your password" in Client().get(link, follow=True).text


def sign_in(password, username="ana", address="127.0.0.1"):
    return Client(REMOTE_ADDR=address).post("/admin/login/", {"username": username, "password": password})


def test_a_new_colleague_sets_a_password_through_a_link_that_works_once(course, staff_client):
    link, colleague = link_in(add(staff_client(course), course, "ana@example.edu")), Client()
    form = colleague.get(link).url

    assert "too common" in colleague.post(form, {"new_password1": "password", "new_password2": "password"}).text
    home_page = colleague.post(form, {"new_password1": PASSWORD, "new_password2": PASSWORD}, follow=True)

    assert "CS101" in home_page.text and not works(link)
    assert sign_in(PASSWORD, "ana@example.edu").status_code == 302


def test_a_link_ends_with_time_with_a_newer_link_and_with_the_membership(course, staff_client):
    client = staff_client(course)
    first, member = link_in(add(client, course, "ana")), course.memberships.get(user__username="ana")
    second = link_in(client.post(page("staff", course), {"link": member.pk}))

    assert not works(first) and works(second)
    with time_machine.travel(timezone.now() + timedelta(days=4)):
        assert not works(second)
    client.post(page("staff", course), {"remove": member.pk})
    assert not works(second) and not User.objects.filter(username="ana").exists()


def test_no_link_is_given_for_an_account_that_is_somebody_elses(course, staff_client, admin_user):
    client, invited = staff_client(course), User.objects.create_user("ben", is_staff=True)
    Course.objects.create(code="OTHER").memberships.create(user=invited)

    assert "This name is taken" in add(client, course, "BEN").text
    assert "No account of this name" in add(client, course, "nobody", has_account="on").text
    for user in (invited, admin_user):
        assert not link_in(add(client, course, user.username, has_account="on"))
        assert client.post(page("staff", course), {"link": course.memberships.get(user=user).pk}).status_code == 403
    assert "already on the staff" in add(client, course, "ben", has_account="on").text


def test_assistants_do_not_manage_and_the_last_instructor_stays(course, staff_client):
    client = staff_client(course)
    only = course.memberships.get()
    assert "at least one instructor" in client.post(page("staff", course), {"remove": only.pk}, follow=True).text

    client = staff_client(course, "assistant")

    assert "Add a colleague" not in client.get(page("staff", course)).text
    tries = [add(client, course, "ana"), client.post(page("staff", course), {"remove": only.pk})]
    assert [response.status_code for response in [*tries, client.get(page("copy", course))]] == [403] * 3


def test_wrong_passwords_lock_a_name_at_an_address_for_a_while(home):
    for name in ("ana", "ben"):
        User.objects.create_user(name, password=PASSWORD, is_staff=True)
    for _ in range(logins.MOST_FOR_A_NAME_FROM_AN_ADDRESS):
        assert "correct username and password" in sign_in("guess").text

    assert "too many wrong passwords" in sign_in(PASSWORD).text
    assert sign_in(PASSWORD, "ben").status_code == sign_in(PASSWORD, address="10.0.0.2").status_code == 302
    with time_machine.travel(timezone.now() + logins.WINDOW + timedelta(seconds=1)):
        assert {sign_in(PASSWORD).status_code for _ in range(7)} == {302}


def test_guesses_spread_over_addresses_or_names_are_limited_too(home):
    def allowed(attempts):
        return sum(logins.begin_attempt(name, address) for name, address in attempts)

    assert allowed(("ana", f"10.0.0.{number}") for number in range(30)) == logins.MOST_FOR_A_NAME
    assert allowed((f"name{number}", "93.184.216.34") for number in range(55)) == logins.MOST_FROM_AN_ADDRESS
    assert allowed((f"name{number}", "127.0.0.1") for number in range(55)) == 55  # everybody, behind a proxy
