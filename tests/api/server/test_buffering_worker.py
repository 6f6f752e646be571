"""Slow clients, against a real gunicorn with four threads and short time limits."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import httpx
import pytest

from api.server import buffering_worker

HALF_SENT = [b"", b"GET / HTTP/1.1\r\nHost: x", b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\nhalf"]
HALF_AN_UPLOAD = b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000\r\n\r\nhalf"


def count_body(environ, start_response):
    buffering_worker.ARRIVAL_SECONDS, buffering_worker.SILENCE_SECONDS = 3, 1
    size = str(len(environ["wsgi.input"].read())).encode()
    start_response("200 OK", [("Content-Length", str(len(size)))])
    return [size]


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "api.server.web", "tests.api.server.test_buffering_worker:count_body"]
        command += ["--bind", f"fd://{listener.fileno()}", "--threads", "4", "--no-control-socket"]
        command += ["--worker-class", "api.server.buffering_worker.BufferingWorker"]
        server = subprocess.Popen(command, pass_fds=[listener.fileno()])
        try:
            httpx.get(f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60, trust_env=False)
            yield listener.getsockname()[1]
        finally:
            server.terminate()
            server.wait(60)


@pytest.fixture
def send(port):
    with ExitStack() as opened:

        def send(data):
            client = opened.enter_context(socket.create_connection(("127.0.0.1", port), timeout=20))
            client.sendall(data)
            return client

        yield send


def test_half_sent_requests_hold_up_nobody_and_are_timed_out(port, send):
    stalled = [send(data) for data in HALF_SENT * 8]
    uploads = [send(HALF_AN_UPLOAD) for _ in range(4)]

    with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        assert [client.post("/", content=b"abc", timeout=0.9).text for _ in range(2)] == ["3", "3"]
        assert [one.recv(12) for one in stalled] == [b"", b"HTTP/1.1 408", b"HTTP/1.1 408"] * 8
        for upload in uploads:
            assert upload.recv(12) == b""
            upload.close()
        assert client.post("/", content=bytes(1_000_000), timeout=20).text == "1000000"


def test_a_request_in_pieces_after_continue_and_one_behind_it_are_both_answered(send):
    client = send(b"POST / HTTP/1.1\r\nHost: x\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n")
    assert client.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    client.sendall(b"fourGET / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
    replies = client.makefile("rb").read()
    assert replies.count(b"200 OK") == 2 and b"\r\n\r\n4HTTP" in replies and replies.endswith(b"\r\n\r\n0")
