"""The HTTP client that sources are handed. Its errors name a host and never a whole address, which may hold a secret.

It calls httpx's transport and not its client, which logs addresses, keeps cookies and follows the environment's proxy.
"""

import functools
import io
import ssl
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import httpx

from ragcore.errors import SourceError
from ragcore.extension.source_contract import WebResponse
from ragcore.ingest.archives.sizes import describe_size
from ragcore.sources.hosts import HostGuard
from ragcore.values.documents import MEGABYTE, Limits

USER_AGENT = "askcourse"
RETRY_WAITS = (1.0, 4.0, 15.0)  # seconds, where the server names none
LONGEST_WAIT = 120
MOST_REDIRECTS = 8
RESPONSE_BYTES = 32 * MEGABYTE  # of a response that is held in memory
RESPONSE_SECONDS = 600
DOWNLOAD_START = 4096
_TIMEOUT = httpx.Timeout(60, connect=10).as_dict()
_REDIRECTS = (301, 302, 303, 307, 308)
_ssl_context = functools.cache(httpx.create_ssl_context)

Origin = tuple[str, str, int]


class GuardedClient:
    """A WebClient for one thread. `home` is the address whose origin alone gets credentials."""

    def __init__(
        self,
        home: str,
        guard: HostGuard,
        *,
        file_bytes: int = Limits().file_bytes,
        transport: httpx.BaseTransport | None = None,
        wait: Callable[[float], None] = time.sleep,
    ) -> None:
        self._guard, self._file_bytes, self._given_transport, self._wait = guard, file_bytes, transport, wait
        self._home: Origin | None = None
        with suppress(SourceError):  # a folder has none
            self._home = _origin(_parsed(home))
        # One for each host, since a pool knows connections by IP address, and each was verified for one name.
        self._transports: dict[str, httpx.BaseTransport] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for transport in self._transports.values():
            transport.close()

    def wait(self, seconds: float) -> None:
        self._wait(seconds)

    def request(
        self,
        method: str,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        secret_params: Mapping[str, str] | None = None,
        data: Mapping[str, Any] | None = None,
        json: Any = None,
        to: Path | None = None,
        follow_redirects: bool = True,
        throttled: Callable[[WebResponse], bool] | None = None,
    ) -> WebResponse:
        target = _parsed(url).copy_merge_params(params) if params else _parsed(url)
        headers, secret_params = headers or {}, secret_params or {}
        has_body, at_home = data is not None or json is not None, True
        has_credentials = has_body or bool(secret_params) or "authorization" in map(str.lower, headers)
        for _ in range(MOST_REDIRECTS + 1):
            at_home = at_home and _origin(target) == self._home  # or another host could choose what is asked of ours
            if at_home and has_credentials:
                self._check_encrypted(target)
            elif has_body or _holds_any(target, secret_params.values()):
                raise _moved(target)
            sent = httpx.Request(
                method,
                target.copy_merge_params(secret_params) if at_home and secret_params else target,
                headers={"User-Agent": USER_AGENT, "Accept-Encoding": "gzip", **(headers if at_home else {})},
                data=data,
                json=json,
            )
            response = self._patiently(sent, to, throttled)
            if not (follow_redirects and response.status in _REDIRECTS and "location" in response.headers):
                shown = functools.reduce(httpx.URL.copy_remove_param, secret_params, target)
                return replace(response, url=str(shown))
            target = _parsed(response.headers["location"], base=target)
            if method != "GET" and response.status not in (307, 308):
                raise _moved(target)
        raise SourceError(f"{target.host} redirects without end. Check the address.", permanent=True)

    def _check_encrypted(self, url: httpx.URL) -> None:
        scheme, host, port = _origin(url)
        if scheme != "https" and not self._guard.is_listed(host, port):
            raise SourceError(f"A token would travel unencrypted to {host}. Give its https:// address.", permanent=True)

    def _patiently(
        self, request: httpx.Request, to: Path | None, throttled: Callable[[WebResponse], bool] | None
    ) -> WebResponse:
        host = request.url.host
        for usual in (*RETRY_WAITS, None):
            asked = None
            try:
                response = self._send(request, to)
            except httpx.RequestError as error:
                problem = _network_problem(host, error)
            else:
                is_throttled = response.status == 429 or bool(throttled and throttled(response))
                if not is_throttled and response.status < 500:
                    return response
                why = "asks for fewer requests" if is_throttled else f"is out of order (status {response.status})"
                problem, asked = f"{host} {why}.", _retry_after(response.headers.get("retry-after", ""))
            if usual is None or (asked or 0) > LONGEST_WAIT:
                break
            self.wait(usual if asked is None else asked)
        raise SourceError(problem)

    def _send(self, request: httpx.Request, to: Path | None) -> WebResponse:
        with closing(self._connect(request)) as response:
            if to and response.is_success:
                with to.open("w+b") as file:
                    _copy(response, file, self._file_bytes)
                    file.seek(0)
                    content = file.read(DOWNLOAD_START)
            else:
                _copy(response, held := io.BytesIO(), min(RESPONSE_BYTES, self._file_bytes))
                content = held.getvalue()
        following = response.links.get("next", {}).get("url")
        next_url = str(_parsed(following, base=request.url)) if following else ""
        return WebResponse(response.status_code, "", response.headers, content, next_url)

    def _connect(self, request: httpx.Request) -> httpx.Response:
        _, host, port = _origin(request.url)
        *others, last = self._guard.addresses(host, port)
        if host not in self._transports:
            self._transports[host] = self._given_transport or httpx.HTTPTransport(verify=_ssl_context())

        def send_to(address: str) -> httpx.Response:
            pinned = httpx.Request(
                request.method,
                request.url.copy_with(host=address),
                headers=request.headers,  # with the name in Host
                content=request.read(),
                extensions={"timeout": _TIMEOUT, "sni_hostname": host},
            )
            response = self._transports[host].handle_request(pinned)
            response.request = request
            return response

        for address in others:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return send_to(address)
        return send_to(last)


def _parsed(address: str, base: httpx.URL | None = None) -> httpx.URL:
    with suppress(httpx.InvalidURL, ValueError):
        url = base.join(address) if base else httpx.URL(address)
        if url.scheme in ("http", "https") and url.host and not url.userinfo and 0 < _origin(url)[2] < 2**16:
            return url
    raise SourceError("An address is not one of the web, or holds a password, so it is not followed.", permanent=True)


def _origin(url: httpx.URL) -> Origin:
    return url.scheme, url.raw_host.decode("ascii"), url.port or (443 if url.scheme == "https" else 80)


def _holds_any(url: httpx.URL, secrets: Iterable[str]) -> bool:
    return any(secret and secret in unquote(str(url)) for secret in secrets)


def _moved(url: httpx.URL) -> SourceError:
    place = f"{url.scheme}://{url.netloc.decode()}"
    return SourceError(
        f"The request was sent on to {place}, and credentials do not follow. If the site moved, give its new address.",
        permanent=True,
    )


def _copy(response: httpx.Response, file: io.BufferedIOBase, most_bytes: int) -> None:
    host, deadline = response.request.url.host, time.monotonic() + RESPONSE_SECONDS
    if "," in response.headers.get("content-encoding", ""):  # one piece could then unpack to any size
        raise SourceError(f"{host} sent a response that is compressed twice.", permanent=True)
    announced = response.headers.get("content-length", "")
    for piece in response.iter_bytes():
        if max(file.tell() + len(piece), float(announced) if announced.isdecimal() else 0) > most_bytes:
            raise SourceError(f"{host} sent more than the limit of {describe_size(most_bytes)}.", permanent=True)
        if time.monotonic() > deadline:
            raise SourceError(f"{host} took more than {RESPONSE_SECONDS} seconds over one response.")
        file.write(piece)


def _network_problem(host: str, error: BaseException) -> str:
    """Without the error's own words, which can quote a header."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return f"The certificate of {host} is not trusted. Tell whoever runs that site."
    return (
        f"{host} did not answer in time." if isinstance(error, httpx.TimeoutException) else f"{host} cannot be reached."
    )


def _retry_after(value: str) -> float | None:
    if value.isdecimal():
        return float(value)
    try:
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return None
