"""Requests to a platform: for its keys, and those of its registration."""

from functools import lru_cache
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urljoin

import jwt
from django.conf import settings

from courses.models import LtiPlatform
from courses.services.accounts.lti import LaunchRefused
from ragcore import SourceError, WebResponse
from ragcore.sources.hosts import HostGuard
from ragcore.sources.web import GuardedClient
from ragcore.values.documents import MEGABYTE

KEY_FETCH_SECONDS = 10


def guarded_request(method: str, address: str, token: str = "", json: object = None) -> WebResponse:
    """To an address that no operator chose: only if its host is public or listed, and not past a redirect."""
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    guard = HostGuard(settings.ASKCOURSE_SOURCE_HOSTS)
    with GuardedClient(address, guard, file_bytes=MEGABYTE, wait=lambda seconds: None) as web:  # someone is waiting
        return web.request(method, address, headers=headers, json=json, follow_redirects=False)


def signing_key(platform: LtiPlatform, key_id: str) -> jwt.PyJWK:
    address = platform.key_set_url
    unread = f"The platform's keys could not be read from {address}."
    try:
        return key_client(address, platform.by_invitation).get_signing_key(key_id)
    except SourceError as error:
        raise LaunchRefused(f"{unread} {error}") from None
    except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, OSError, ValueError) as error:
        if isinstance(reply := error.__cause__, HTTPError):
            _refuse_redirect(address, reply.code, reply.headers.get("Location"))
        raise LaunchRefused(f"{unread} Try again shortly.") from None
    except jwt.PyJWKClientError:
        raise LaunchRefused(f"The launch's signature is by no key that is published at {address}.") from None


def _refuse_redirect(address: str, status: int, location: str | None) -> None:
    if 300 <= status < 400 and location:
        raise LaunchRefused(
            f"The platform's key set at {address} redirects to {urljoin(address, location)[:300]}, and keys are never "
            "taken from another address than the registered one. If that is where they are, an administrator can "
            "enter it as the public key set URL under LTI platforms in askcourse's admin."
        )


class _GuardedKeyClient(jwt.PyJWKClient):
    def fetch_data(self) -> Any:
        response = guarded_request("GET", self.uri)
        _refuse_redirect(self.uri, response.status, response.headers.get("Location"))
        return response.check().json()


@lru_cache(maxsize=64)
def key_client(address: str, guarded: bool) -> jwt.PyJWKClient:
    """It keeps the keys for five minutes, and fetches them again when it meets an unknown one."""
    kind = _GuardedKeyClient if guarded else jwt.PyJWKClient
    return kind(address, timeout=KEY_FETCH_SECONDS, cooldown_duration=0, headers={"User-Agent": "askcourse"})
