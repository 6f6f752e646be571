"""Runs the child process, watches its time and memory, and ends it with everything that it started."""

import json
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress

import psutil

from ragcore.ingest.reading.messages import Message, encode

_WATCH_SECONDS = 0.2
_OUTPUT_KEPT = 2_000

# The guard waits for the end of a pipe that only we hold, so it acts however we die. It is a process of its own
# because a thread in the child would never run while a parser is stuck in C code.
_GUARD = 'read _; rm -rf -- "$1"; kill -s KILL 0'


class OutOfTime(Exception):
    pass


class OutOfMemory(Exception):
    pass


class Crashed(Exception):
    """The message says how the process ended."""


class ChildProcess:
    def __init__(self) -> None:
        self._output = b""
        with ExitStack() as cleanup, ExitStack() as child_ends:
            # An empty working directory, which also takes the temporary files that a killed parser leaves behind.
            scratch = tempfile.mkdtemp(prefix="askcourse-reader-")
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            guard = cleanup.enter_context(
                subprocess.Popen(["/bin/sh", "-c", _GUARD, "guard", scratch], stdin=subprocess.PIPE, process_group=0)
            )
            child_requests, self._requests = _pipe(child_ends, cleanup)
            self._replies, child_replies = _pipe(cleanup, child_ends)
            self._printed, child_printed = _pipe(cleanup, child_ends)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "ragcore.ingest.reading.child", str(child_requests), str(child_replies)],
                stdin=subprocess.DEVNULL,
                stdout=child_printed,
                stderr=child_printed,
                pass_fds=(child_requests, child_replies),
                cwd=scratch,
                env=os.environ | {"TMPDIR": scratch},
                process_group=guard.pid,
            )
            cleanup.callback(self._kill, guard.pid)
            self._cleanup = cleanup.pop_all()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def output(self) -> str:
        """The end of what it printed."""
        return self._output.decode(errors="replace").strip()

    def ask(self, request: Message, seconds: float, memory_bytes: float = float("inf")) -> Message:
        deadline = time.monotonic() + seconds
        self._send(encode(request))
        reply = bytearray()
        next_check = time.monotonic() + _WATCH_SECONDS
        with selectors.DefaultSelector() as selector:
            selector.register(self._replies, selectors.EVENT_READ)
            selector.register(self._printed, selectors.EVENT_READ)
            while not reply.endswith(b"\n"):
                if (now := time.monotonic()) >= next_check:
                    if now > deadline:
                        raise OutOfTime
                    if self.memory_in_use() > memory_bytes:
                        raise OutOfMemory
                    next_check = time.monotonic() + _WATCH_SECONDS
                ready = selector.select(_WATCH_SECONDS)
                if not ready and not self.alive:
                    raise Crashed(_describe_exit(self._process.returncode))
                for key, _ in ready:
                    if not (data := os.read(key.fd, 1 << 16)):
                        selector.unregister(key.fd)
                    elif key.fd == self._replies:
                        reply += data
                    else:
                        self._output = (self._output + data)[-_OUTPUT_KEPT:]
        try:
            return json.loads(reply)
        except ValueError:
            raise Crashed("a garbled reply") from None

    def memory_in_use(self, with_programs: bool = True) -> int:
        """Resident bytes of the child and of the programs that it runs. Finding those scans every process."""
        total = 0
        with suppress(psutil.Error):
            child = psutil.Process(self._process.pid)
            for process in [child, *child.children(recursive=True)] if with_programs else [child]:
                with suppress(psutil.Error):
                    total += process.memory_info().rss
        return total

    def close(self) -> None:
        self._cleanup.close()

    def _send(self, data: bytes) -> None:
        with suppress(BrokenPipeError):  # waiting for the reply finds out how it ended
            while data:
                data = data[os.write(self._requests, data) :]

    def _kill(self, group: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
        self._process.kill()
        self._process.wait()


def _pipe(reader_owner: ExitStack, writer_owner: ExitStack) -> tuple[int, int]:
    reader, writer = os.pipe()
    reader_owner.callback(os.close, reader)
    writer_owner.callback(os.close, writer)
    return reader, writer


def _describe_exit(code: int) -> str:
    if code == -signal.SIGKILL:
        return "killed, perhaps because the machine ran out of memory"
    return f"exit code {code}" if code >= 0 else f"signal {-code}, {signal.strsignal(-code)}"
