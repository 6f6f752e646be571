import threading

import pytest
from django.test import Client

from api.lti import fetching
from courses.models.lti import LtiInvitation, LtiPlatform
from tests.api.browsing import browser, tab  # noqa: F401
from tests.api.lti.lms import CLIENT_ID, DEPLOYMENT_ID, Lms, Visit, new_key_pair


@pytest.fixture(scope="session")
def platform_keys():
    return new_key_pair()


@pytest.fixture
def lms(request, home, platform_keys):
    """Running, and registered with us."""
    tool = request.getfixturevalue("live_server").url if "tab" in request.fixturenames else "http://testserver"
    with Lms(tool, platform_keys) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        server.platform = LtiPlatform.objects.create(
            name="Test LMS",
            issuer=server.url,
            client_id=CLIENT_ID,
            deployment_ids=f"another\r\n{DEPLOYMENT_ID} ",
            authorization_url=f"{server.url}/authorize",
            key_set_url=f"{server.url}/keys",
        )
        yield server
        server.shutdown()
    fetching.key_client.cache_clear()


@pytest.fixture
def log_in(lms):
    """log_in(client, user="…", roles=[…]) goes as far as the form that the LMS has the browser post."""

    def go(client, **visit):
        lms.visit = Visit(**visit)
        return lms.authorize(client.get(client.get(lms.login_address()).url).url)

    return go


@pytest.fixture
def choose():
    """choose(page, course=7) sends a form of the page on which staff choose their account and course."""

    def go(page, **fields):
        hidden = {"csrfmiddlewaretoken": page.context["csrf_token"], "launch": page.context["nonce"]}
        return page.client.post("/lti/choose", hidden | fields, follow=True)

    return go


@pytest.fixture
def launch(log_in, choose):
    """launch(user="…", roles=[…]) gives the page on which a new browser ends up. Staff start afresh if asked."""

    def go(headers=None, afresh=True, **visit):
        client = Client(enforce_csrf_checks=True)
        page = client.post("/lti/launch", log_in(client, **visit), headers=headers, follow=True)
        return choose(page, **{"continue": ""}) if afresh and page.wsgi_request.path == "/lti/choose" else page

    return go


@pytest.fixture
def invitation(lms, settings):
    """The address of one, for an LMS that is not registered yet and whose host the operator has listed."""
    lms.platform.delete()
    settings.ASKCOURSE_SOURCE_HOSTS = [lms.url.removeprefix("http://")]
    return f"{lms.tool}/lti/register/{LtiInvitation.objects.create(name='Our LMS').secret}"
