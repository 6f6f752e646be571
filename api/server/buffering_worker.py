"""gunicorn's threaded worker, which gives a request a thread only once it has arrived.

Left alone, it waits in a thread for as long as a client likes, so a few half-sent requests would hold them all.
"""

import re
import selectors
import time
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from gunicorn.util import close_graceful
from gunicorn.workers.gthread import TConn, ThreadWorker

ARRIVAL_SECONDS = 20  # for the head, with a small body
SILENCE_SECONDS = 30  # within an upload or a response
LARGEST_BUFFERED = 256 * 1024
_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,20})", re.I)
_CHUNKED = re.compile(rb"\r\ntransfer-encoding:", re.I)
_EXPECT = re.compile(rb"\r\nexpect:[ \t]*100-continue[ \t]*(?=\r\n)", re.I)
_TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


@dataclass
class _Arrival:
    data: bytearray
    deadline: float
    size: int = 0  # of head and body, once the head is whole


class BufferingWorker(ThreadWorker):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._arriving: dict[TConn, _Arrival] = {}
        # A large body is read in its thread, so only some are read at once.
        self._uploading: set[TConn] = set()
        self._waiting_uploads: deque[TConn] = deque()

    def enqueue_req(self, conn: TConn) -> None:
        conn.init()
        conn.sock.setblocking(False)
        pipelined = bytearray(conn.parser.unreader.take_buffered())
        self._arriving[conn] = _Arrival(pipelined, time.monotonic() + ARRIVAL_SECONDS)
        self.poller.register(conn.sock, selectors.EVENT_READ, lambda _: self._receive(conn))
        self._receive(conn)

    def _receive(self, conn: TConn) -> None:
        arrival, has_ended = self._arriving[conn], False
        try:
            arrival.data += (piece := conn.sock.recv(LARGEST_BUFFERED))
            has_ended = not piece
        except BlockingIOError:
            pass
        except OSError:
            has_ended = True
        if not arrival.size and (end := arrival.data.find(b"\r\n\r\n")) >= 0:
            head = bytes(arrival.data[: end + 4])
            length = int(declared[1]) if (declared := _LENGTH.search(head)) else 0
            if length > LARGEST_BUFFERED or _CHUNKED.search(head):
                return self._hand_over(conn, is_upload=True)
            if _EXPECT.search(head):
                arrival.data[: end + 4] = head = _EXPECT.sub(b"", head)
                _say(conn, b"HTTP/1.1 100 Continue\r\n\r\n")
            arrival.size = len(head) + length
        if 0 < arrival.size <= len(arrival.data):
            self._hand_over(conn, is_upload=False)
        elif has_ended or len(arrival.data) > (arrival.size or LARGEST_BUFFERED):  # or its head has no end
            self._drop(conn)
        return None

    def _hand_over(self, conn: TConn, *, is_upload: bool) -> None:
        self.poller.unregister(conn.sock)
        conn.parser.unreader.unread(bytes(self._arriving.pop(conn).data))
        if is_upload:
            self._waiting_uploads.append(conn)
            self._start_uploads()
        else:
            super().enqueue_req(conn)

    def _start_uploads(self) -> None:
        while self._waiting_uploads and len(self._uploading) < max(1, self.cfg.threads // 4):
            self._uploading.add(conn := self._waiting_uploads.popleft())
            super().enqueue_req(conn)

    def _drop(self, conn: TConn) -> None:
        self.poller.unregister(conn.sock)
        del self._arriving[conn]
        self.nr_conns -= 1
        conn.close()

    def murder_pending(self) -> None:
        """gunicorn calls this at least once a second."""
        now = time.monotonic()
        for conn, arrival in list(self._arriving.items()):
            if arrival.deadline < now or not self.alive:
                if arrival.data:
                    _say(conn, _TIMED_OUT)
                self._drop(conn)

    def handle(self, conn: TConn) -> bool:
        if not (is_kept := super().handle(conn)):
            close_graceful(conn.sock)  # it waits for the client, which gunicorn would do in its only event loop
        return is_kept

    def handle_request(self, req: Any, conn: TConn) -> bool:
        conn.sock.settimeout(SILENCE_SECONDS)
        with suppress(TimeoutError):
            return super().handle_request(req, conn)
        return False

    def finish_request(self, conn: TConn, fs: Future[bool]) -> None:
        self._uploading.discard(conn)
        self._start_uploads()
        if conn.sock.fileno() < 0:
            self.nr_conns -= 1
        else:
            super().finish_request(conn, fs)


def _say(conn: TConn, message: bytes) -> None:
    with suppress(OSError):
        conn.sock.send(message)
