"""The contract of a source. It is tried against a server on loopback, or a temporary folder."""

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import ClassVar

import httpx

from ragcore.errors import InvalidInput, SourceError
from ragcore.extension.component import Kind
from ragcore.extension.source_contract import SourceItem, SourceRequest
from ragcore.sources.hosts import HostGuard
from ragcore.sources.listing import fetch, whole_listing
from ragcore.sources.web import GuardedClient
from ragcore.testing.contract import Contract

LOOPBACK = "127.0.0.1"
_TEXT, _OTHER_TEXT = "The exam is in room 204", "The exam has moved to the main hall"


class SourceContract(Contract):
    _kind = Kind.SOURCE
    secret: ClassVar[str] = ""

    def holding(self, text: str) -> AbstractContextManager[str]:
        """While it is open, the address of a source in which students see the text. By default, a bare text file."""
        return self.serving({"/notes.txt": text.encode()})

    @contextmanager
    def serving(self, files: Mapping[str, bytes]) -> Iterator[str]:
        """Serves these by their paths, on loopback, and gives the address of the first."""

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                content = files.get(self.path.partition("?")[0])
                self.send_response(404 if content is None else 200)
                self.end_headers()
                self.wfile.write(content or b"")

            def log_message(self, *words: object) -> None:
                pass

        with ThreadingHTTPServer((LOOPBACK, 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"http://{LOOPBACK}:{server.server_port}{next(iter(files))}"
            finally:
                server.shutdown()

    def read(self, address: str) -> list[tuple[SourceItem, bytes]]:
        """What a first sync finds there: each item, with its content."""
        return self._read(address, None)

    @contextmanager
    def _request(self, address: str, transport: httpx.BaseTransport | None) -> Iterator[SourceRequest]:
        guard = HostGuard([LOOPBACK], lambda host, port: [host] if host == LOOPBACK else [])
        with (
            GuardedClient(address, guard, transport=transport, wait=lambda seconds: None) as web,
            tempfile.TemporaryDirectory() as scratch,
        ):
            folders = (Path(tempfile.gettempdir()).resolve(),)
            yield SourceRequest(address, web, self.secret, folders=folders, scratch=Path(scratch))

    def _read(self, address: str, transport: httpx.BaseTransport | None) -> list[tuple[SourceItem, bytes]]:
        source, found = self.build(), []
        with self._request(address, transport) as request:
            for item in whole_listing(source, request):
                fetch(item, path := request.scratch / "askcourse-item")
                found.append((item, path.read_bytes()))
        return found

    def _item_with(self, text: str) -> SourceItem:
        with self.holding(text) as address:
            found = [item for item, content in self.read(self._stored(address)) if text.encode() in content]
        assert found, f"no item holds {text!r}"
        return found[0]

    def _stored(self, address: str) -> str:
        with self._request(address, httpx.MockTransport(_refuse_requests)) as request:
            return self.build().checked_address(request)

    def test_it_says_which_address_it_wants(self) -> None:
        assert getattr(self.component, "address_help", ""), "it needs `address_help`, which staff read in the admin"
        for wrong in ("", "no address", "https://"):
            with suppress(InvalidInput):
                self._stored(wrong)
                raise AssertionError(f"checked_address accepts {wrong!r}")

    def test_it_lists_what_is_there(self) -> None:
        item = self._item_with(_TEXT)
        assert not item.access.reasons, f"an open item is hidden: {item.access.reasons}"
        assert not self.secret or self.secret not in repr(item), "an item holds the secret"

    def test_keys_and_stamps_stay_while_nothing_changes(self) -> None:
        with self.holding(_TEXT) as address:
            first, second = ([replace(i, content=None) for i, _ in self.read(self._stored(address))] for _ in range(2))
        assert first == second, "two listings of the same things differ, so each sync would fetch them again"

    def test_the_stamp_changes_with_the_content(self) -> None:
        first, second = self._item_with(_TEXT), self._item_with(_OTHER_TEXT)
        assert not first.stamp or first.stamp != second.stamp, "other content has the same stamp"

    def test_an_outage_is_an_error_and_not_an_empty_listing(self) -> None:
        with self.holding(_TEXT) as address:
            address = self._stored(address)
        for status in (401, 503):
            try:
                self._read(address, httpx.MockTransport(lambda request, status=status: httpx.Response(status)))
            except SourceError as error:
                assert not self.secret or self.secret not in str(error), "an error holds the secret"
            else:
                raise AssertionError(f"it raises no SourceError when it is gone, or answers with status {status}")


def _refuse_requests(request: httpx.Request) -> httpx.Response:
    raise AssertionError("checked_address must make no request")
