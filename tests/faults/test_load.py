"""Many writers on one SQLite file. The figures are for tests/benchmarks/load.py to take."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

from tests.api.serving import eventually
from tests.faults.site import PARK, PARKING, WHERE

CLIENTS = 20


def test_twenty_clients_get_no_error_while_an_index_is_built(site):
    numbers, enough = itertools.count(), threading.Event()

    def keep_asking():
        while True:
            assert "Z91" in visitor.answer(f"{WHERE} {next(numbers)}")  # a new one each time, to miss the cache
            if enough.wait(0.5):
                return

    with site.serving() as visitor, ThreadPoolExecutor(CLIENTS) as pool:
        visitor.sign_in()
        clients = [pool.submit(keep_asking) for _ in range(CLIENTS)]
        try:
            visitor.upload("parking.md", PARKING)
            eventually(lambda: "north lot" in visitor.answer(PARK))
        finally:
            enough.set()
        for client in clients:
            client.result()

    log = visitor.server.log.read_text()
    assert "locked" not in log and "Traceback" not in log
