"""Requests to one Canvas course, one at a time, with paging and a fresh token when the hour is up."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urljoin, urlsplit

from plugins.sources.canvas import oauth
from plugins.sources.canvas.records import DateDetails, File
from plugins.sources.lms import Record, parsed
from ragcore import SourceError, SourceRequest, WebResponse

R = TypeVar("R", bound=Record)
PAGE_SIZE = 100
MOST_PAGES = 1000
LOW_QUOTA, QUOTA_PAUSE = 100, 5.0  # of 700 units, which come back at about ten a second
_DENIED = (401, 403)
_NO_PERMISSION = (
    "Canvas does not let this connection read {what}. Connect as a teacher of the course, "
    "and ask the operator whether the developer key has all of askcourse's scopes."
)


def _is_throttled(response: WebResponse) -> bool:
    return response.status == 403 and b"rate limit exceeded" in response.content.lower()


def _is_bad_token(response: WebResponse) -> bool:
    """Any other 401 means that a good token lacks a permission or a scope."""
    return response.status == 401 and "www-authenticate" in response.headers and b"scopes" not in response.content


class CanvasApi:
    def __init__(self, request: SourceRequest) -> None:
        self._request = request
        self.address = request.address
        self.course_id = request.address.rpartition("/")[2]
        self._course = urljoin(request.address, f"/api/v1/courses/{self.course_id}")
        self._token = oauth.access_token(request)
        self._files_have_audiences = True

    def record(self, shape: type[R], path: str, params: Mapping[str, Any] | None = None) -> R:
        what = shape.__name__.lower()
        return parsed(shape, _checked(self._get(self._url(path), params), f"the {what}").json(), f"Canvas's {what}")

    def listing(self, shape: type[R], path: str, params: Mapping[str, Any] | None = None) -> list[R]:
        what = f"its {path.rpartition('/')[2].replace('_', ' ')}"
        found = {}  # by id, since a change in mid-listing can repeat one
        for response in self._pages(self._url(path), params or {}):
            for record in parsed(list[shape], _checked(response, what).json(), f"Canvas's list of {what}"):  # type: ignore[valid-type]
                found[vars(record)["id"]] = record
        return list(found.values())

    def date_details(self, kind: str, identifier: int | str) -> DateDetails | None:
        """Who it is assigned to, and when. None if Canvas will not say."""
        if kind == "files" and not self._files_have_audiences:
            return DateDetails(visible_to_everyone=True, overrides=[])
        overrides, details = [], None
        for response in self._pages(self._url(f"{kind}/{quote(str(identifier), safe='')}/date_details"), {}):
            if kind == "files" and response.status == 400:  # the feature is off, as it mostly is
                self._files_have_audiences = False
                return self.date_details(kind, identifier)
            if response.status in (*_DENIED, 404):
                return None
            details = parsed(DateDetails, response.check().json(), "Canvas's “Assign to” list")
            overrides += details.overrides
        return details and details.model_copy(update={"overrides": overrides})

    def download(self, file: File, to: Path) -> None:
        if re.search(r"(^|&)verifier=", urlsplit(file.url).query):  # sent with a token too, it has been refused
            response = self._request.web.request("GET", file.url, to=to, throttled=_is_throttled)
        else:
            response = self._get(file.url, to=to)
        is_page = response.check().headers.get("content-type", "").startswith("text/html")
        has_its_size = to.stat().st_size == file.size
        if not has_its_size and (file.size is not None or (is_page and file.content_type != "text/html")):
            raise SourceError("Canvas sent something else than the file, such as a sign-in page.")

    def _url(self, path: str) -> str:
        """`path` is below the course, unless it starts with a slash."""
        return urljoin(f"{self._course}/", path).removesuffix("/")

    def _pages(self, url: str, params: Mapping[str, Any]) -> Iterator[WebResponse]:
        response = self._get(url, {**params, "per_page": PAGE_SIZE})
        for _ in range(MOST_PAGES):
            yield response
            if not response.next_url:
                return
            response = self._get(response.next_url)
        raise SourceError(f"A list in Canvas goes on for more than {MOST_PAGES:,} pages.")

    def _get(self, url: str, params: Mapping[str, Any] | None = None, to: Path | None = None) -> WebResponse:
        for is_retry in (False, True):
            headers = {"Authorization": f"Bearer {self._token}"}
            response = self._request.web.request(
                "GET", url, params=params, headers=headers, to=to, throttled=_is_throttled
            )
            if not _is_bad_token(response):
                break
            if is_retry or not oauth.can_refresh(self._request):
                raise SourceError(oauth.RECONNECT, permanent=True)
            self._token = oauth.access_token(self._request)
        with suppress(ValueError):
            if float(response.headers.get("x-rate-limit-remaining", "")) < LOW_QUOTA:
                self._request.web.wait(QUOTA_PAUSE)
        return response


def _checked(response: WebResponse, what: str) -> WebResponse:
    if response.status in _DENIED:
        raise SourceError(_NO_PERMISSION.format(what=what), permanent=True)
    if response.status == 404:
        raise SourceError(f"Canvas cannot find {what}. Check the course's address.", permanent=True)
    return response.check()
