"""A real `serve` that loses its worker, its life or its database."""

import os
import signal
import socket
from contextlib import suppress

import psutil
import pytest

from tests.api.serving import eventually
from tests.faults.site import PARK, PARKING, WHERE
from tests.postgres import cluster


@pytest.fixture
def gate(tmp_path):
    (path := tmp_path / "gate").touch()
    return path


def test_what_was_received_outlasts_a_killed_server_and_then_a_killed_worker(site, gate):
    with site.serving("--no-worker") as visitor:
        visitor.sign_in()
        visitor.upload("parking.md", PARKING)
        request = visitor.browser.build_request(
            "POST",
            "/admin/courses/course/1/upload/",
            data={"csrfmiddlewaretoken": visitor.browser.cookies["askcourse_csrf"]},
            files={"files": ("exam.md", "The exam is in room A12.\n\n" * 800_000)},
        )
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection((request.url.host, request.url.port)) as connection:
            connection.sendall(f"POST {request.url.path} HTTP/1.1\r\n{head}\r\n".encode() + request.read()[:-1000])
            server = psutil.Process(visitor.server.process.pid)
            for process in [*server.children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    with site.at(site.home, TEST_GATE=str(gate)).serving() as visitor:
        os.kill(int(eventually(gate.read_text)), signal.SIGKILL)
        assert "Z91" in visitor.answer(WHERE)
        gate.unlink()

        eventually(lambda: "north lot" in visitor.answer(PARK))
        assert "Z91" in visitor.answer(WHERE) and len(list(site.home.glob("uploads/*/*"))) == 3


def test_a_database_that_crashes_during_a_build_loses_nothing(original, original_backup, postgres, gate):
    site = original.at(gate.with_name("home"), DATABASE_URL=postgres, TEST_GATE=str(gate))
    site.run("restore", original_backup)
    with site.serving() as visitor:
        visitor.sign_in()
        visitor.upload("parking.md", PARKING)
        eventually(gate.read_text)

        cluster().stop("immediate")
        gate.unlink()
        assert visitor.post_question(WHERE).status_code == visitor.browser.get("/healthz").status_code == 503
        cluster().start()

        assert "Z91" in visitor.answer(WHERE)
        eventually(lambda: "north lot" in visitor.answer(PARK), seconds=60)
        visitor.upload("exam.md", "The exam is in room A12.")
        eventually(lambda: "A12" in visitor.answer(WHERE), seconds=60)

        cluster().stop("immediate")  # and this time the worker ends too
        children = psutil.Process(visitor.server.process.pid).children()
        next(child for child in children if "qcluster" in child.cmdline()).kill()
        eventually(lambda: "will be started again" in visitor.server.log.read_text())
        cluster().start()
        assert "A12" in visitor.answer(WHERE) and visitor.server.process.poll() is None
