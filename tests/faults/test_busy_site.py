"""Twenty clients, a build and a backup at once, on one SQLite file. tests/benchmarks/load.py takes the figures."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

from tests.api.serving import eventually
from tests.faults.site import EXAM, PARK, PARKING, PROBLEM, WHERE

CLIENTS = 20
_VISIT = """
from django.test import Client
client = Client(headers={{"Host": "localhost", "Authorization": "Bearer {site.key}"}})
asked = [client.post("/api/v1/courses/CS101/ask/", {{"question": one}}, "application/json") for one in {questions!r}]
file, signed_in = client.get("{link}original").getvalue(), client.login(username="admin", password="{site.password}")
print(json.dumps([*(one.json()["answer"] for one in asked), file.decode(), signed_in]))
"""


@contextmanager
def crowded(visitor):
    """Meanwhile, the clients ask in bursts, and each must get the right answer."""
    numbers, enough = itertools.count(), threading.Event()

    def keep_asking():
        while not enough.is_set():
            assert "Z91" in visitor.answer(f"{WHERE} {next(numbers)}")  # a new one each time, to miss the cache
            enough.wait(1)  # or the worker, at its low priority, would hardly get on

    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(keep_asking) for _ in range(CLIENTS)]
        try:
            yield
        finally:
            enough.set()
    for client in clients:
        client.result()
    assert next(numbers) >= CLIENTS


def test_no_client_gets_an_error_and_the_backup_keeps_keys_links_and_what_is_hidden(site, tmp_path):
    with site.serving() as visitor:
        visitor.sign_in()
        link = urlsplit(visitor.post_question(WHERE).json()["citations"][0]["url"]).path
        with crowded(visitor):
            visitor.upload("parking.md", PARKING)
            assert "Keep it secret" in site.attempt("backup", tmp_path / "site.backup").stderr
            eventually(lambda: "north lot" in visitor.answer(PARK))
    log = visitor.server.log.read_text()
    assert "locked" not in log and "Traceback" not in log

    restored = site.at(tmp_path / "restored")
    restored.run("restore", tmp_path / "site.backup")

    where, problem, file, signed_in = restored.evaluate(_VISIT.format(site=site, questions=[WHERE, PROBLEM], link=link))
    assert "Z91" in where and "42" not in problem and file == EXAM and signed_in
