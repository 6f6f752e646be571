"""Follows every link and presses every button that the admin shows, in each role."""

from urllib.parse import urlsplit

import lxml.html
import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.test import Client

from courses.models import Course
from courses.services.students import class_links
from tests.courses.admin.pages import page
from tests.courses.admin.test_own_courses import secret  # noqa: F401


def kind_of(address):
    """Lists link to themselves in many orders and filters."""
    parts = urlsplit(address)
    return parts.path, "course__id__exact" in parts.query


def presses(form):
    """What each of its buttons sends, with every row ticked and for each action on offer."""
    fields = dict(form.form_values()) | {"_selected_action": form.xpath(".//*[@name='_selected_action']/@value")}
    for button in form.xpath(".//button[not(@type='button')] | .//input[@type='submit']"):
        pressed = {button.get("name"): button.get("value", "")} if button.get("name") else {}
        for action in form.xpath(".//select[@name='action']/option/@value") or [None]:
            yield (
                button.get("formaction") or form.action or form.base_url,
                fields | pressed | ({"action": action} if action else {}),
            )


def crawl(client):
    """Each request with its status. What a button changes is undone."""
    waiting, seen = ["/admin/"], {kind_of("/admin/"), kind_of("/admin/logout/")}
    while waiting:
        response = client.get(address := waiting.pop(), follow=True)
        yield address, response.status_code
        if not response.get("Content-Type", "").startswith("text/html"):
            continue
        shown = lxml.html.fromstring(response.text, base_url=response.wsgi_request.get_full_path())
        shown.make_links_absolute()
        for link in shown.xpath("//a/@href"):
            if link.startswith(("/admin/", "/courses/")) and kind_of(link) not in seen:
                seen.add(kind_of(link))
                waiting.append(link)
        for form in shown.xpath("//form[@method='post'][not(@id='logout-form' or @id='composer')]"):
            for target, fields in presses(form):
                with transaction.atomic():
                    response = client.post(target, fields)
                    if response.status_code == 302 and kind_of(response.url) not in seen:
                        response = client.get(response.url, follow=True)
                    transaction.set_rollback(True)
                yield f"{target} {fields}", response.status_code


@pytest.mark.parametrize("role", ["operator", "instructor", "assistant", "newcomer"])
def test_nothing_on_offer_is_refused(secret, client, settings, role):  # noqa: F811
    settings.ASKCOURSE_INSTRUCTORS_ADD_COURSES = True
    user = User.objects.create_user(role, password="secret", is_staff=True, is_superuser=role == "operator")
    if role in ("instructor", "assistant"):
        secret.memberships.create(user=user, role=role)
    # An instructor may not renew the invitation of someone who has another course too.
    Course.objects.create(code="OTHER").memberships.create(user=User.objects.get(username="secret-teacher"))
    class_links.ensure_link(secret)
    client.force_login(user)

    statuses = dict(crawl(client))

    assert (page("share", secret) in statuses) is (role != "newcomer") and len(statuses) > 3
    assert {request: status for request, status in statuses.items() if status >= 400} == {}


def test_a_stale_form_says_what_to_do(admin_user):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)
    response = client.post("/admin/courses/course/add/")
    assert response.status_code == 403 and "reload the page" in response.text
