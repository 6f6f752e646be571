"""Launches that must not be trusted."""

import copy
import time
from datetime import timedelta

import jwt
import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from courses.models import Course
from courses.models.lti import LtiNonce, LtiPlatform
from tests.api.lti.lms import CLAIM, CLIENT_ID, INSTRUCTOR, ROLE, Visit, new_key_pair


def assert_refused(response, cause):
    assert response.status_code == 403 and cause in response.text, response.text
    assert not User.objects.exists() and not Course.objects.exists()


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"iat": 1_600_000_000, "exp": 1_600_000_300}, "has expired"),
        ({"iat": 9_000_000_000, "exp": 9_000_000_300}, "in the future"),
        ({"exp": 9_000_000_300}, "iat"),
        ({"aud": "another-tool"}, "another tool"),
        ({"azp": "another-tool"}, "another tool"),
        ({"aud": [CLIENT_ID, "another-tool"], "azp": None}, "another tool"),
        ({"iss": "https://lms.example.edu"}, "another issuer"),
        ({"sub": ""}, "sub"),
        ({f"{CLAIM}deployment_id": "8:second"}, "8:second&#x27; is not registered"),
        ({f"{CLAIM}target_link_uri": "http://testserver.example.edu/"}, "another site"),
        ({f"{CLAIM}version": "1.1"}, "version"),
        ({f"{CLAIM}message_type": "LtiDeepLinkingRequest"}, "message_type"),
        ({f"{CLAIM}resource_link": {}}, "resource_link.id"),
        ({f"{CLAIM}context": None}, "names no course"),
        ({f"{CLAIM}context": {"id": "a\0b"}}, "context.id"),
        ({f"{CLAIM}roles": INSTRUCTOR}, "roles"),
        ({f"{CLAIM}roles": [f"{ROLE}institution/person#Instructor", f"{ROLE}system/person#User"]}, "no role"),
        ({f"{CLAIM}roles": [f"{ROLE}institution/person#Administrator"]}, "Enrol in it as a teacher"),
    ],
)
def test_a_launch_with_a_wrong_claim_is_refused_with_the_cause(launch, claims, cause):
    assert_refused(launch(roles=[INSTRUCTOR], claims=claims), cause)


def test_a_launch_is_good_once_even_with_its_cookie(client, log_in):
    form, again = log_in(client, roles=[INSTRUCTOR]), Client()
    again.cookies = copy.deepcopy(client.cookies)

    assert client.post("/lti/launch", form).status_code == 302
    replayed = again.post("/lti/launch", form)

    assert replayed.status_code == 403 and "used already" in replayed.text
    assert "_auth_user_id" not in again.session


def test_used_nonces_are_forgotten_once_their_login_has_expired(client, log_in, launch):
    launch()
    form = log_in(client)

    with time_machine.travel(timezone.now() + timedelta(minutes=11)):
        assert_refused(client.post("/lti/launch", form), "login has expired")
        launch()

    assert LtiNonce.objects.count() == 1


def test_a_launch_belongs_to_one_browser_and_one_login(client, log_in):
    first, second = log_in(client, roles=[INSTRUCTOR]), log_in(client, roles=[INSTRUCTOR])

    assert_refused(Client().post("/lti/launch", first), "another browser")
    assert_refused(client.post("/lti/launch", first | {"state": second["state"]}), "another login")
    assert_refused(client.post("/lti/launch", first | {"state": "made-up"}), "did not begin here")
    assert [client.post("/lti/launch", form).status_code for form in (first, second)] == [302, 302]


def test_only_the_platforms_own_rs256_signature_counts(client, log_in):
    form, stranger = log_in(client, roles=[INSTRUCTOR]), new_key_pair()[0]
    claims = jwt.decode(form["id_token"], options={"verify_signature": False})
    header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    tokens = {
        jwt.encode(claims, stranger, "RS256", header): "signature is wrong",
        jwt.encode(claims, stranger, "RS256", {"kid": "unknown"}): "no key that is published",
        jwt.encode(claims, "a shared secret of more than 32 bytes", "HS256", header): "not RS256",
        jwt.encode(claims, None, "none", header): "not RS256",
        "not a token": "not valid",
    }
    for token, cause in tokens.items():
        assert_refused(client.post("/lti/launch", form | {"id_token": token}), cause)


def test_a_platform_may_change_its_keys_and_its_clock_may_be_a_little_fast(lms, launch):
    assert launch(roles=[INSTRUCTOR]).status_code == 200
    lms.use_keys(new_key_pair())
    soon = int(time.time()) + 20

    assert launch(claims={"iat": soon, "exp": soon + 300, "aud": [CLIENT_ID]}).status_code == 200


def test_a_key_set_that_cannot_be_read_is_named(lms, launch):
    LtiPlatform.objects.update(key_set_url=f"{lms.url}/a-page")

    assert_refused(launch(), f"could not be read from {lms.url}/a-page")


@pytest.mark.parametrize("by_invitation", [False, True])
def test_a_key_set_that_redirects_is_not_followed_and_the_remedy_is_named(lms, launch, settings, by_invitation):
    settings.ASKCOURSE_SOURCE_HOSTS = [lms.url.removeprefix("http://")]
    LtiPlatform.objects.update(key_set_url=f"{lms.url}/moved", by_invitation=by_invitation)

    assert_refused(page := launch(), f"redirects to {lms.url}/keys")
    assert "enter it as the public key set URL" in page.text and lms.requests == ["/moved"]


def test_a_launch_without_a_cookie_needs_its_own_proof_from_our_own_page(lms):
    lms.storage_target, lms.visit = "storage", Visit(roles=[INSTRUCTOR])
    check = Client().get(lms.login_address()).url
    first, second = Client().get(check).context, Client().get(check).context
    form = lms.authorize(first["next"])

    assert "_auth_user_id" not in (asked := Client().post("/lti/launch", form)).client.session
    assert first["proof"] not in asked.text + first["next"]
    assert_refused(Client().post("/lti/launch", form | {"proof": second["proof"]}), "another browser")
    form["proof"] = first["proof"]
    assert_refused(Client().post("/lti/launch", form, headers={"Sec-Fetch-Site": "cross-site"}), "another site")
    assert "Set up askcourse" in Client().post("/lti/launch", form).text
    assert_refused(Client().post("/lti/launch", form), "used already")


def test_a_login_needs_a_registered_platform_and_our_own_target(client, lms):
    login = {"iss": lms.url, "login_hint": "1", "target_link_uri": "http://testserver/lti/launch"}

    assert client.post("/lti/login", login).status_code == 302
    assert_refused(client.post("/lti/login", login | {"client_id": "<b>\0"}), "No platform is registered")
    assert_refused(client.post("/lti/login", login | {"target_link_uri": "https://example.edu/"}), "another site")
    assert_refused(client.get("/lti/login"), "lacks iss, login_hint, target_link_uri")
    assert_refused(client.get("/lti/launch"), "takes LTI 1.3 launches")
    assert_refused(client.post("/lti/launch", {"error": "login_required"}), "login_required")
    LtiPlatform.objects.create(issuer=lms.url, client_id="another school's")
    assert_refused(client.post("/lti/login", login), "several are registered")
    assert client.post("/lti/login", login | {"client_id": CLIENT_ID}).status_code == 302
