"""Dynamic registration."""

from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from api.lti import fetching
from courses.models import Course, LtiInvitation, LtiPlatform
from tests.api.lti.lms import CLAIM, INSTRUCTOR

CANVAS = "https://canvas.instructure.com/lti/"


@pytest.mark.parametrize(("product", "another_deployment"), [("canvas", 200), ("moodle", 403)])
def test_one_pasted_address_registers_an_lms_once(lms, invitation, client, launch, product, another_deployment):
    lms.product = product
    assert "Paste it in Canvas" in client.get(invitation).text

    page = client.get(lms.registration_address(invitation))

    assert "is registered" in page.text and "X-Frame-Options" not in page
    assert launch(roles=[INSTRUCTOR]).status_code == 200 and Course.objects.get().lti_links.get().platform.name
    assert launch(roles=[INSTRUCTOR], claims={f"{CLAIM}deployment_id": "9"}).status_code == another_deployment
    assert "has been used" in client.get(lms.registration_address(invitation)).text
    [tool] = lms.registered
    assert "name" in tool["claims"] and "email" not in tool["claims"] and lms.requests.count("/keys") == 1
    if product == "canvas":
        assert tool["messages"][0][f"{CANVAS}course_navigation/default_enabled"] is False
        assert tool[f"{CANVAS}privacy_level"] == "name_only"


def test_an_unknown_or_old_invitation_fetches_nothing(lms, invitation, client):
    assert client.get(lms.registration_address(f"{invitation}0")).status_code == 400
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert "has expired" in client.get(lms.registration_address(invitation)).text
    assert not lms.requests


@pytest.mark.parametrize(
    ("announces", "token", "cause"),
    [
        ({"issuer": "https://canvas.instructure.com"}, None, "not below that address"),
        ({"issuer": "http:"}, None, "not below that address"),
        ({"jwks_uri": None}, None, "jwks_uri"),
        ({"authorization_endpoint": "javascript:alert(1)"}, None, "cannot be used"),
        ({"registration_endpoint": "file:///registration"}, None, "not one of the web"),
        ({}, "spent-token", "status 401: “invalid_token Bearer …”"),
        ({}, "two\nlines", "token is not valid"),
    ],
)
def test_a_failure_is_named_and_leaves_the_invitation_unused(lms, invitation, client, announces, token, cause):
    lms.product, lms.announces = "moodle", announces

    page = client.get(lms.registration_address(invitation, token) if token else lms.registration_address(invitation))

    assert page.status_code == 400 and cause in page.text
    assert not (lms.registered or LtiPlatform.objects.exists() or LtiInvitation.objects.get().used_at)


def test_a_private_host_gets_no_request_unless_it_is_listed(lms, invitation, client, launch, settings):
    listed, settings.ASKCOURSE_SOURCE_HOSTS = settings.ASKCOURSE_SOURCE_HOSTS, []
    assert "ASKCOURSE_SOURCE_HOSTS" in client.get(lms.registration_address(invitation, token="")).text
    assert "unencrypted" in client.get(lms.registration_address(invitation)).text and not lms.requests

    settings.ASKCOURSE_SOURCE_HOSTS = listed
    client.get(lms.registration_address(invitation))
    settings.ASKCOURSE_SOURCE_HOSTS = []
    fetching.key_client.cache_clear()
    assert "ASKCOURSE_SOURCE_HOSTS" in launch().text and "/keys" not in lms.requests


def test_an_operator_alone_invites_and_sees_the_address_until_it_is_used(home, admin_client, staff_client):
    add = "/admin/courses/ltiinvitation/add/"
    page = admin_client.post(add, {"name": "Canvas"}, follow=True)
    address = page.context["address"]

    assert address in page.text and Client().get(address).status_code == 200
    instructor = staff_client(Course.objects.create(code="OWN"))
    assert instructor.post(add, {"name": "Mine"}).status_code == 403
    assert address not in instructor.get(page.wsgi_request.path, follow=True).text
    LtiInvitation.objects.update(used_at=timezone.now())
    assert address not in admin_client.get(page.wsgi_request.path).text
