"""A throwaway PostgreSQL server on loopback. This runs a command with DATABASE_URL pointing at one:

python -m tests.postgres pytest tests/courses
"""

import atexit
import functools
import os
import pwd
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support import program

DEBIAN = Path("/usr/lib/postgresql")  # its server programs are not on PATH


class Cluster:
    def __init__(self, programs):
        self._programs, self._password = programs, secrets.token_hex(16)
        self._folder = Path(tempfile.mkdtemp(prefix="askcourse-postgresql-"))
        self._user = {}
        (self._folder / "password").write_text(self._password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self._folder, self._folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        atexit.register(self._remove)
        self._run(
            "initdb", "-U", "askcourse", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N"
        )
        with (self._folder / "data/postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses='127.0.0.1'\nport={self._port}\nunix_socket_directories=''\n")
            settings.write("fsync=off\nmax_connections=200\n")  # only a crash of the machine needs fsync
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", "server.log")

    def stop(self, mode="fast"):
        """The mode "immediate" is a crash: the next start recovers from the log."""
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def restart(self, mode="fast"):
        self.stop(mode)
        self.start()

    @property
    def is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def new_database(self):
        name = f"askcourse_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://askcourse:{self._password}@127.0.0.1:{self._port}/{database}"

    def _run(self, name, *arguments):
        command = [self._programs / name, "--pgdata", self._folder / "data", *arguments]
        environment = {"PATH": os.defpath, "LC_ALL": "C"}
        ran = subprocess.run(
            command, cwd=self._folder, env=environment, capture_output=True, text=True, check=False, **self._user
        )
        log = self._folder / "server.log"
        assert not ran.returncode, f"{name} failed: {ran.stderr}{log.read_text()[-1000:] if log.exists() else ''}"

    def _remove(self):
        if self.is_running:
            self.stop("immediate")
        shutil.rmtree(self._folder, ignore_errors=True)


@functools.cache
def cluster():
    """This process's server, started at first use and removed at exit."""
    debian = sorted(DEBIAN.glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = shutil.which("initdb") or (debian[-1] if debian else program("initdb"))
    return Cluster(Path(initdb).resolve().parent)


def needs_pgvector(connection):
    """Skips the test if the server behind this psycopg connection lacks the extension, except in CI."""
    if not connection.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchone():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's extension pgvector is not installed")


@pytest.fixture
def postgres():
    """The URL of a new, empty database. `cluster().restart()`, `.stop()` and `.start()` act on its server."""
    yield cluster().new_database()
    if not cluster().is_running:
        cluster().start()


if __name__ == "__main__":
    sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "DATABASE_URL": cluster().new_database()}))
