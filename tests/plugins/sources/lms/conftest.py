from datetime import UTC, datetime

import pytest

from ragcore import SourceRequest
from ragcore.sources.hosts import HostGuard
from ragcore.sources.listing import fetch, whole_listing
from ragcore.sources.web import GuardedClient
from tests.plugins.sources.lms.canvas_server import Canvas
from tests.plugins.sources.lms.loopback import HOST
from tests.plugins.sources.lms.moodle_server import Moodle


@pytest.fixture
def canvas():
    with Canvas() as server:
        yield server


@pytest.fixture
def moodle():
    with Moodle() as server:
        yield server


class Reader:
    """Reads a source as a sync does, with no database."""

    def __init__(self, source, lms, web, folder, waits):
        self.source, self.lms, self.web, self.waits = source, lms, web, waits
        self._path, self._memory, self.warnings = folder / "download", {}, []

    def request(self, secret, **more):
        more |= {"warn": self.warnings.append, "memory": self._memory, "scratch": self._path.parent}
        return SourceRequest(self.lms.address, self.web, secret, **more)

    def items(self, secret, **more):
        return {item.name: item for item in whole_listing(self.source, self.request(secret, **more))}

    def shown(self, secret):
        now = datetime.now(UTC)
        open_items = {name: item.access for name, item in self.items(secret).items() if not item.access.reasons}
        return {name for name, a in open_items.items() if (a.release_at or now) <= now <= (a.withdraw_at or now)}

    def text(self, item):
        fetch(item, self._path)
        return self._path.read_text()


@pytest.fixture
def reader_of(tmp_path):
    def reader(source, lms):
        guard = HostGuard([HOST], lambda host, port: [host] if host == HOST else [])
        waits = []
        return Reader(source, lms, GuardedClient(lms.address, guard, wait=waits.append), tmp_path, waits)

    return reader
