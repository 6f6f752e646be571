import threading

import pytest
from django.test import Client

from api.lti import protocol
from courses.models.lti import LtiPlatform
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
    protocol._key_client.cache_clear()


@pytest.fixture
def log_in(lms):
    """log_in(client, user="…", roles=[…]) goes as far as the form that the LMS has the browser post."""

    def go(client, **visit):
        lms.visit = Visit(**visit)
        return lms.authorize(client.get(client.get(lms.login_address()).url).url)

    return go


@pytest.fixture
def launch(log_in):
    """launch(user="…", roles=[…]) gives the page on which a new browser ends up."""

    def go(headers=None, **visit):
        client = Client(enforce_csrf_checks=True)
        return client.post("/lti/launch", log_in(client, **visit), headers=headers, follow=True)

    return go
