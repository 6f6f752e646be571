"""The pages and files below one address. Each is asked for conditionally, so an unchanged one is not sent again."""

import functools
import hashlib
import mimetypes
import shutil
from collections import deque
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urljoin, urlsplit

from pydantic import Field

from plugins.sources.web_links import Scope, links_in, normal_url
from ragcore import Options, Source, SourceError, SourceItem, SourceRequest, WebResponse

AGENT = "askcourse"
LONGEST_CRAWL_DELAY = 60
MOST_FAILURES_IN_A_ROW = 3
_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")


class WebsiteOptions(Options):
    max_pages: int = Field(500, ge=1, le=5000, title="Most pages", description="Pages and files to read, at most.")
    pause: float = Field(0.2, ge=0, le=60, description="Seconds between requests, or more if robots.txt asks for more.")


class WebsiteSource(Source):
    """The pages and files that can be reached by links below one address."""

    name = "website"
    label = "Website"
    address_help = (
        "The course's home page, such as https://example.edu/cs101/. What it links to below that is read too."
    )
    Options = WebsiteOptions

    def checked_address(self, request: SourceRequest) -> str:
        return normal_url(super().checked_address(request))

    def items(self, request: SourceRequest) -> list[SourceItem]:
        return _Crawl(request, self.options).items()


@dataclass(frozen=True)
class _Page:
    """What is remembered of an address. Without a digest, it only leads to others."""

    links: list[str] = field(default_factory=list)
    digest: str = ""
    media_type: str = ""
    etag: str = ""
    modified: str = ""
    changed: str = ""  # `modified` as it was when the content last changed, since publishing a site renews them all


class _Crawl:
    def __init__(self, request: SourceRequest, options: WebsiteOptions) -> None:
        from protego import Protego

        self._request, self._web, self._scope = request, request.web, Scope.of(request.address)
        self._most, self._bytes_left = options.max_pages, request.limits.unpacked_bytes
        self._known = {url: _Page(**page) for url, page in request.memory.items() if url in self._scope}
        self._pages: dict[str, _Page] = {}
        self._failed: dict[str, SourceError] = {}
        robots = self._web.request("GET", urljoin(request.address, "/robots.txt"))
        self._robots = Protego.parse(robots.content.decode("utf-8-sig", "replace") if robots.status == 200 else "")
        self._pause = max(options.pause, self._robots.crawl_delay(AGENT) or 0)
        if self._pause > LONGEST_CRAWL_DELAY:
            raise SourceError("The site's robots.txt asks for over a minute between requests.", permanent=True)

    def items(self) -> list[SourceItem]:
        start = self._start()
        self._follow_links(start)
        self._check_for_outage(start)
        self._request.memory.clear()
        self._request.memory.update({url: asdict(page) for url, page in self._pages.items()})
        by_content: dict[str, SourceItem] = {}  # "/" and "/index.html" are one page
        for url, page in self._pages.items():
            if page.digest:
                by_content.setdefault(page.digest, self._item(url, page))
        if not by_content:
            raise SourceError("No page there may be indexed. Check the address.", permanent=True)
        unread = [url for url in self._failed if not self._pages.get(url, _Page()).digest]
        return [*by_content.values(), *map(self._failing_item, unread)]

    def _start(self) -> str:
        """The home page must be there, or the site is down and not empty."""
        url = self._request.address
        while url not in self._pages and len(self._pages) < 10:
            if url not in self._scope:
                place = urlsplit(url)._replace(query="").geturl()
                raise SourceError(f"It leads on to {place}. Unless that is a sign-in, give it instead.", permanent=True)
            if not self._robots.can_fetch(url, AGENT):
                raise SourceError(f"The site's robots.txt forbids it. Allow the user agent {AGENT}.", permanent=True)
            response = self._visit(url)
            if url not in self._pages:
                response.check()
            if not _is_redirect(response):
                return url
            url = self._pages[url].links[0]
        raise SourceError("It redirects without end. Check the address.", permanent=True)

    def _follow_links(self, start: str) -> None:
        """A page that was read before is never lost to a limit or a failure: only new ones are."""
        waiting, seen, in_a_row, is_cut = deque(self._pages[start].links), set(self._pages), 0, False
        room = self._most - len(self._known.keys() | seen)
        while waiting or (waiting := self._maybe_behind_a_failure(seen)):
            url = waiting.popleft()
            if url in seen or url not in self._scope or not self._robots.can_fetch(url, AGENT):
                continue
            seen.add(url)
            if url not in self._known and ((room := room - 1) < 0 or self._bytes_left < 0):
                if not is_cut:
                    self._request.warn("The site is larger than the limits allow, so some of it is not read.")
                    waiting.extend(self._known)
                is_cut = True
                continue
            try:
                response, in_a_row = self._visit(url), 0
                if url not in self._pages:
                    self._request.warn(f"The link to {self._scope.path_of(url)} gives status {response.status}.")
            except SourceError as error:
                if (in_a_row := in_a_row + (not error.permanent)) >= MOST_FAILURES_IN_A_ROW:
                    raise
                self._note_failure(url, error)
            waiting.extend(self._pages.get(url, _Page()).links)

    def _maybe_behind_a_failure(self, seen: set[str]) -> deque[str]:
        """Pages that we hold may now be linked only from a new one that failed. It then stays new, and they stay."""
        new = self._failed.keys() - self._known.keys()
        unseen = [url for url in self._known if new and url not in seen and self._robots.can_fetch(url, AGENT)]
        if unseen:
            self._pages = {url: page for url, page in self._pages.items() if url not in new}
        return deque(unseen)

    def _note_failure(self, url: str, error: SourceError) -> None:
        if url in self._known:
            self._pages[url], self._failed[url] = self._known[url], error
        elif error.permanent:
            self._request.warn(f"{self._scope.path_of(url)} is left out. {error}")
        else:
            self._pages[url], self._failed[url] = _Page(), error

    def _check_for_outage(self, start: str) -> None:
        """Before any page counts as removed. A site can fail, or begin to refuse us, in the middle of a crawl."""
        home = self._pages[start].digest
        lost = [url for url, page in self._known.items() if url not in self._pages and page.digest not in ("", home)]
        if lost:
            self._web.request("GET", start, follow_redirects=False).check()
        # A notice of maintenance has no links, and is served in place of every page.
        if lost and not any(url in self._scope for url in self._pages[start].links):
            response = self._visit(lost[0])
            if self._pages.pop(lost[0], _Page()).digest == home or _is_redirect(response):
                raise SourceError("The site shows one page in place of all, as it might during maintenance.")

    def _visit(self, url: str) -> WebResponse:
        """Notes the page, unless it is gone or closed."""
        old, path = self._known.get(url, _Page()), self._scratch(url)
        conditions = {"If-None-Match": old.etag} if old.etag else {"If-Modified-Since": old.modified}
        self._web.wait(self._pause)
        headers = {name: value for name, value in conditions.items() if value and value.isascii()}
        response = self._web.request("GET", url, headers=headers, to=path, follow_redirects=False)
        if response.status == 304:
            self._pages[url] = old
        elif _is_redirect(response):
            self._pages[url] = _Page([normal_url(response.headers["location"], url)])
        elif 200 <= response.status < 300:
            self._bytes_left -= path.stat().st_size
            page = _read(url, response, path, self._scope)
            self._pages[url] = replace(page, changed=old.changed) if page.digest == old.digest else page
        elif response.status not in (401, 403, 404, 410):
            response.check()
        return response

    def _scratch(self, url: str) -> Path:
        return self._request.scratch / hashlib.sha256(url.encode()).hexdigest()

    def _item(self, url: str, page: _Page) -> SourceItem:
        name = _name(self._scope.path_of(url), urlsplit(url).query, page.media_type)
        stamp = "" if url in self._failed else page.digest
        return SourceItem(url, name, functools.partial(self._fetch, url), stamp, url=url, issued_at=_date(page.changed))

    def _failing_item(self, url: str) -> SourceItem:
        """Under a key and name of its own, or it would bring back a page that was withheld when it went."""
        name = f"The link to {self._scope.path_of(url)}"
        return SourceItem(f"link to {url}", name, functools.partial(self._fetch, url))

    def _fetch(self, url: str, to: Path) -> None:
        if url in self._failed:
            raise self._failed[url]
        if self._scratch(url).exists():
            shutil.copyfile(self._scratch(url), to)
        else:
            self._web.wait(self._pause)
            self._web.request("GET", url, to=to, follow_redirects=False).check()


def _is_redirect(response: WebResponse) -> bool:
    return 300 < response.status < 400 and response.status != 304 and "location" in response.headers


def _read(url: str, response: WebResponse, path: Path, scope: Scope) -> _Page:
    headers = response.headers
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    is_page = media_type in _PAGE_TYPES or (not media_type and response.content.lstrip().startswith(b"<"))
    links, told = links_in(path.read_bytes(), url) if is_page else ([], "")
    directives = set(f"{told} {headers.get('x-robots-tag', '')}".lower().replace(",", " ").split())
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return _Page(
        [] if {"nofollow", "none"} & directives else [link for link in links if link in scope],
        "" if {"noindex", "none"} & directives else digest,
        _PAGE_TYPES[0] if is_page else media_type,
        headers.get("etag", ""),
        modified=headers.get("last-modified", ""),
        changed=headers.get("last-modified", ""),
    )


def _name(path: str, query: str, media_type: str) -> str:
    name = PurePosixPath(path + "index" if path.endswith("/") or not path else path)
    suffix = name.suffix
    if media_type in _PAGE_TYPES and suffix.lower() not in _PAGE_SUFFIXES:
        name, suffix = name.with_name(f"{name.name}.html"), ".html"
    elif not suffix and (suffix := mimetypes.guess_extension(media_type) or ""):
        name = name.with_name(name.name + suffix)
    return str(name.with_name(f"{name.stem} ({unquote(query).replace('/', '-')}){suffix}") if query else name)


def _date(header: str) -> datetime | None:
    with suppress(ValueError):
        moment = parsedate_to_datetime(header)
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
