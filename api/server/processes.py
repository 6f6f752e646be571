"""A child process with all its descendants, which stop together and never outlive their parent."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

# Its input ends when we do, even by SIGKILL.
_GUARD = 'read _; kill -s KILL -- "-$1" 2>/dev/null'


class ProcessTree:
    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str], pass_fds: Sequence[int] = ()) -> None:
        """Run Python with these arguments, in a process group of its own so that Ctrl-C reaches only us."""
        self._process = subprocess.Popen(
            [sys.executable, "-P", *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            pass_fds=pass_fds,
            process_group=0,  # not a session: Linux shares cores evenly among those, whatever their priority
        )
        guard = ["/bin/sh", "-c", _GUARD, "guard", str(self._process.pid)]
        self._guard = subprocess.Popen(guard, stdin=subprocess.PIPE, start_new_session=True)

    @property
    def status(self) -> int | None:
        """None while it runs."""
        return self._process.poll()

    def ask_to_stop(self) -> None:
        self._process.send_signal(signal.SIGTERM)

    def stop(self, deadline: float = 0) -> None:
        """Wait until the deadline, by time.monotonic, and then kill whatever is left."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0, deadline - time.monotonic()))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._guard.kill()
        self._guard.communicate()
