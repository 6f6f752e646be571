"""The contract of a source: a place, such as an LMS or a website, that a course's materials follow."""

import json
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, ClassVar, Protocol
from urllib.parse import urlsplit

from ragcore.errors import InvalidInput, SourceError
from ragcore.extension.component import Component
from ragcore.ingest.archives.access import Access
from ragcore.values.documents import Limits


@dataclass(frozen=True)
class WebResponse:
    status: int
    url: str = field(repr=False)  # where the redirects ended, without the secret parameters
    headers: Mapping[str, str] = field(repr=False)  # in any letter case
    content: bytes = field(default=b"", repr=False)  # of a download, only its start
    next_url: str = field(default="", repr=False)  # the next page, from the Link header

    def check(self) -> "WebResponse":
        """Raise SourceError unless the request succeeded."""
        if 200 <= self.status < 300:
            return self
        remedy = "Check that it is open to askcourse." if self.status in (401, 403) else "Check the address."
        raise SourceError(f"{urlsplit(self.url).hostname} answered with status {self.status}. {remedy}", permanent=True)

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            host = urlsplit(self.url).hostname
            raise SourceError(f"{host} sent something else than data, such as a sign-in or maintenance page.") from None


class WebClient(Protocol):
    """Reaches public hosts and those that the operator lists, and no other, whatever redirects it meets."""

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
        """`headers`, `secret_params` and a body go only to the origin of the source's address. `to` takes a download.

        It waits and tries again after a network error, a status of 429 or 5xx, or a response that `throttled`
        recognises, and in the end raises SourceError. Any other status is returned.
        """

    def wait(self, seconds: float) -> None:
        """Pause, so as to keep to a rate."""


@dataclass(frozen=True)
class SourceItem:
    """Something that becomes a material."""

    key: str  # unique in the listing, and the same after a change of name
    name: str  # a relative path, whose suffix tells the format
    # The bytes, or a function that writes them to a path. None for a hidden item that cannot be fetched.
    content: bytes | Callable[[Path], object] | None = field(repr=False)
    stamp: str = ""  # changes with the content. The function is called only then, or at each sync if this is empty.
    title: str = ""
    url: str = ""  # the page that citations link to: never an address that holds a credential
    issued_at: datetime | None = None
    metadata: Mapping[str, str | int] = field(default_factory=dict)  # "week" is taken from "module" or the name
    access: Access = field(default_factory=Access)


@dataclass(frozen=True)
class DeveloperKey:
    """The OAuth2 client that the operator has registered with a host."""

    client_id: str
    client_secret: str = field(repr=False)


def _ignore(text: str) -> None:
    pass


@dataclass(frozen=True)
class SourceRequest:
    address: str = field(repr=False)
    web: WebClient
    secret: str = field(default="", repr=False)  # the token that staff gave, or what `exchange` returned
    save_secret: Callable[[str], None] = _ignore  # stores another at once, even if the sync then fails
    warn: Callable[[str], None] = _ignore  # tells staff something that does not stop the sync
    memory: dict[str, Any] = field(default_factory=dict, repr=False)  # JSON, kept from one listing to the next
    developer_key: DeveloperKey | None = None  # for the address's host
    zone: tzinfo = UTC  # the course's
    folders: tuple[Path, ...] = ()  # below which the operator lets sources read
    limits: Limits = field(default_factory=Limits)
    scratch: Path = field(default_factory=lambda: Path(tempfile.gettempdir()))  # a folder that lasts for the sync


@dataclass(frozen=True)
class OAuthRequest:
    address: str
    web: WebClient
    developer_key: DeveloperKey
    redirect_uri: str
    state: str = field(default="", repr=False)  # for `authorization_url`
    code: str = field(default="", repr=False)  # for `exchange`


class Source(Component, ABC):
    label: ClassVar[str] = ""  # what staff call it, if not by its name
    address_help: ClassVar[str] = ""  # which address staff should give
    token_help: ClassVar[str] = ""  # where they get a token. Without it, they are asked for none.
    address_is_secret: ClassVar[bool] = False  # then only its host is ever shown
    expires: ClassVar[bool] = False  # its materials are withheld once syncs have failed for too long

    def checked_address(self, request: SourceRequest) -> str:
        """The address in the form to store, or InvalidInput that shows a good one. It makes no request."""
        try:
            parts = urlsplit(request.address)
            is_good = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_good = False
        if not is_good or "@" in parts.netloc or len(request.address.split()) > 1:
            raise InvalidInput("Give an address that starts with https:// or http://, with no spaces or password.")
        return parts._replace(fragment="").geturl()

    @abstractmethod
    def items(self, request: SourceRequest) -> Iterable[SourceItem]:
        """Everything that is there now, hidden or not. What is left out was removed, so raise SourceError if unsure."""


class OAuthSource(Source):
    """A source that a teacher connects by signing in to it, with OAuth2's authorisation code."""

    @abstractmethod
    def authorization_url(self, request: OAuthRequest) -> str:
        """Where to send the teacher."""

    @abstractmethod
    def exchange(self, request: OAuthRequest) -> str:
        """The secret that the code buys, such as a refresh token."""

    def revoke(self, request: SourceRequest) -> None:
        """Give the secret up, since the source is being removed."""
