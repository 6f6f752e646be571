"""The guard is tried with a stubbed resolver and transport only: nothing here opens a socket."""

import gzip
import logging

import httpx
import pytest

from ragcore import SourceError
from ragcore.sources import web
from ragcore.sources.hosts import HostGuard
from ragcore.sources.web import GuardedClient

HOME, PUBLIC, TOKEN = "https://lms.example", "93.184.216.34", "s3cret-token"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


class Stub:
    """Gives the replies in turn, and then the last one again."""

    def __init__(self, *replies, names=None, listed=(), home=HOME, **options):
        self.replies, self.sent, self.waits = list(replies or [(200, {})]), [], []
        guard = HostGuard(listed, lambda host, port: (names or {}).get(host, [PUBLIC]))
        transport = httpx.MockTransport(self.answer)
        self.request = GuardedClient(home, guard, transport=transport, wait=self.waits.append, **options).request

    def answer(self, request):
        self.sent.append(request)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return httpx.Response(reply[0], headers=reply[1], content=iter(reply[2:]))


def redirect(location, status=302):
    return status, {"Location": location}


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::a00:1"),
    ],
)
def test_a_host_with_any_private_address_is_refused_also_after_a_redirect(address):
    stub = Stub(redirect("https://inner.example/"), names={"inner.example": [PUBLIC, address]})
    for url in ("https://inner.example/", HOME):
        with pytest.raises(SourceError, match="ASKCOURSE_SOURCE_HOSTS") as caught:
            stub.request("GET", url)
    assert caught.value.permanent
    assert [request.headers["host"] for request in stub.sent] == ["lms.example"]


@pytest.mark.parametrize("listed", ["LMS.example", "lms.example:443", "10.0.0.5"])
def test_the_operator_can_list_a_private_host(listed):
    assert Stub(names={"lms.example": ["10.0.0.5"]}, listed=[listed]).request("GET", HOME).status == 200
    with pytest.raises(SourceError):
        Stub(names={"lms.example": ["10.0.0.5"]}, listed=["lms.example:8443"]).request("GET", HOME)


def test_the_address_that_was_checked_is_the_one_connected_to():
    stub = Stub(httpx.ConnectError("no route"), (200, {}), names={"lms.example": ["2606:2800::1", PUBLIC]})
    assert stub.request("GET", f"{HOME}/a?b=1", params={"c[]": [2, 3]}).url == f"{HOME}/a?b=1&c%5B%5D=2&c%5B%5D=3"
    assert [request.url.host for request in stub.sent] == ["2606:2800::1", PUBLIC]
    assert (stub.sent[1].headers["host"], stub.sent[1].extensions["sni_hostname"]) == ("lms.example", "lms.example")


@pytest.mark.parametrize(
    "location", ["file:///notes", "ftp://lms.example/", "https://a:b@lms.example/", "https://a:x/"]
)
def test_only_web_addresses_are_followed(location):
    with pytest.raises(SourceError, match="not followed"):
        Stub(redirect(location)).request("GET", HOME)


@pytest.mark.parametrize("other", ["https://cdn.example/f", "https://lms.example:8443/f", "http://lms.example/f"])
def test_credentials_stay_at_home_and_do_not_come_back(other):
    stub = Stub(redirect("/b"), redirect(other), redirect(f"{HOME}/c"), (200, {}))
    stub.request("GET", f"{HOME}/a", headers=BEARER, secret_params={"token": TOKEN})
    stub.request("GET", other, headers=BEARER, secret_params={"token": TOKEN})
    carried = [("authorization" in request.headers, TOKEN in str(request.url)) for request in stub.sent]
    assert carried == [(True, True)] * 2 + [(False, False)] * 3


def test_neither_a_form_nor_an_echoed_token_follows_a_redirect_elsewhere():
    for how in ({"data": {"wstoken": TOKEN}}, {"secret_params": {"token": TOKEN}}):
        stub = Stub(redirect(f"https://new.example/?token={TOKEN}", 307))
        with pytest.raises(SourceError, match=r"sent on to https://new\.example,"):
            stub.request("POST", HOME, **how)
        assert len(stub.sent) == 1


def test_a_token_is_not_sent_unencrypted_to_a_public_host():
    with pytest.raises(SourceError, match="unencrypted"):
        Stub(home="http://lms.example").request("GET", "http://lms.example", headers=BEARER)


def test_it_waits_as_long_as_it_is_asked_to():
    past = {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}
    stub = Stub(
        (429, {"Retry-After": "7"}), (403, {}, b"Slow"), (503, past), (200, {"Link": '</p2>; rel="next"'}, b"[1]")
    )
    response = stub.request("GET", HOME, throttled=lambda response: response.content == b"Slow")
    assert (response.json(), response.next_url, stub.waits) == ([1], f"{HOME}/p2", [7, web.RETRY_WAITS[1], 0])


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ((500, {}), "out of order"),
        ((429, {"Retry-After": "86400"}), "fewer requests"),
        (httpx.ReadTimeout(TOKEN), "in time"),
        (httpx.LocalProtocolError(TOKEN), "cannot be reached"),
        (redirect(f"/again?token={TOKEN}"), "without end"),
        ((404, {}), "status 404"),
        ((200, {}, b"<html>"), "sign-in"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(5000))), "limit of 1000 bytes"),
        ((200, {"Content-Encoding": "gzip, gzip"}), "twice"),
    ],
)
def test_a_failure_is_named_without_the_secret(reply, why, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(SourceError, match=why) as caught:
        Stub(reply, file_bytes=1000).request("GET", HOME, secret_params={"token": TOKEN}).check().json()
    assert TOKEN not in f"{caught.value} {caught.value.__cause__} {caplog.text}"


def test_a_response_that_trickles_is_given_up(monkeypatch):
    monkeypatch.setattr(web, "RESPONSE_SECONDS", -1)
    with pytest.raises(SourceError, match="took more than"):
        Stub((200, {}, b"a")).request("GET", HOME)


def test_a_download_goes_to_its_file(tmp_path):
    response = Stub((200, {}, b"%PDF", bytes(9000))).request("GET", HOME, to=tmp_path / "file")
    assert (response.content[:4], (tmp_path / "file").stat().st_size) == (b"%PDF", 9004)
