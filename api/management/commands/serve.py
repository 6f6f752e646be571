import os
import secrets
import signal
import socket
import threading
import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, CommandParser
from django.db import Error, connection
from django.urls import reverse

from api.server.processes import ProcessTree
from courses.management import base
from courses.models import Course
from courses.services.course import sample
from courses.services.course.local_models import missing_models
from courses.services.course.settings_validation import check_site_defaults
from courses.services.index import build_queue
from courses.services.students.links import site_origin
from courses.worker import health
from ragcore.extension import preparation

GRACE_SECONDS = 5
RESTART_SECONDS = 5
POLL_SECONDS = 0.2
EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(base.Command):
    help = "Migrates, then runs the web server and the worker until stopped."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port.")
        parser.add_argument("--no-worker", action="store_true", help="Leave indexing to a separate `qcluster`.")
        parser.add_argument(
            "--demo", action="store_true", help=f"Load the sample course, {sample.CODE}, and let anyone ask it."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        host = options["host"].strip("[]")
        self._stopping = threading.Event()
        self._environment = _child_environment(host) | {"_ASKCOURSE_DEMO": str(options["demo"])}
        check_site_defaults()
        base.migrate()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                signal.signal(number, lambda *_: self._stopping.set())
        with _bound(host, options["port"]) as listener:
            if options["demo"] and sample.sample_is_wanted():
                self._load_sample()
            preparation.prepare(model for model in missing_models() if not self._stopping.is_set())
            if self._stopping.is_set():
                return
            for course in Course.objects.all():
                build_queue.request_if_needed(course)  # the site's defaults or models may have changed
            listener.listen(socket.SOMAXCONN)
            with base.setting_up():  # nodes that start together make one administrator
                self._announce(host, listener.getsockname()[1], options["demo"])
            connection.close()
            self._supervise(listener, with_worker=not options["no_worker"])

    def _start(self, command: str) -> ProcessTree:
        return ProcessTree(["-m", "api", command], self._environment)

    def _load_sample(self) -> None:
        loader = self._start("loadsample")  # a process of its own, so that this one never holds a model
        while loader.status is None and not self._stopping.wait(POLL_SECONDS):
            pass
        loader.stop()
        if loader.status and not self._stopping.is_set():
            self.warn("The sample course could not be loaded. The server starts without it.")

    def _announce(self, host: str, port: int, demo: bool) -> None:
        shown = "127.0.0.1" if host in EVERY_ADDRESS else _in_url(host)
        origin = site_origin(f"http://{shown}:{port}")
        if demo and (course := Course.objects.filter(is_sample=True, active_build__isnull=False).first()):
            self.stdout.write(f"Ask the sample course: {origin}{reverse('student:course', args=[course.code])}")
        self.stdout.write(f"askcourse is at {origin}/ (Ctrl-C stops it)")
        if settings.ASKCOURSE_URL:
            self.stdout.write(f"It listens on {_in_url(host)}:{port}.")
        if not User.objects.filter(is_superuser=True).exists():
            taken = User.objects.filter(username="admin").exists()
            name, password = f"admin-{secrets.token_hex(2)}" if taken else "admin", secrets.token_urlsafe(12)
            User.objects.create_superuser(name, password=password)
            self.stdout.write(
                f"Sign in with these. They are shown only once.\n  Username: {name}\n  Password: {password}"
            )
        else:
            self.stdout.write("If you have lost your password, run `askcourse changepassword admin`.")
        self.stdout.flush()

    def _supervise(self, listener: socket.socket, with_worker: bool) -> None:
        trees = [web := ProcessTree(_gunicorn(listener), self._environment, [listener.fileno()])]
        try:
            trees += [self._start("qcluster")] if with_worker else []
            while not self._stopping.wait(POLL_SECONDS):
                if web.status is not None:
                    raise CommandError(f"The web server stopped with status {web.status}.")
                if with_worker and trees[-1].status is not None:
                    self.warn(f"The worker stopped with status {trees[-1].status}. It will be started again.")
                    trees.pop().stop()
                    _forget_worker()
                    trees += [] if self._stopping.wait(RESTART_SECONDS) else [self._start("qcluster")]
        finally:
            deadline = time.monotonic() + GRACE_SECONDS
            for tree in trees:
                tree.ask_to_stop()
            for tree in trees:
                tree.stop(deadline)
        if with_worker:
            _forget_worker()


def _forget_worker() -> None:
    """So that /healthz tells at once. A database that is down must not take the web server with it."""
    with suppress(Error):
        health.forget_worker()
    connection.close()


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _child_environment(host: str) -> dict[str, str]:
    # With no public address, a server on every interface cannot know the names by which it is reached.
    name = "*" if host in EVERY_ADDRESS and not settings.ASKCOURSE_URL else _in_url(host)
    hosts = os.environ.get("ASKCOURSE_HOSTS", "").strip() or name
    return {**os.environ, "ASKCOURSE_HOSTS": hosts, "ASKCOURSE_HOME": str(settings.ASKCOURSE_HOME)}


def _bound(host: str, port: int) -> socket.socket:
    """Bound here and handed to gunicorn, so that a busy port is one clear line before anything starts."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except (OSError, OverflowError) as error:
        listener.close()
        cause = getattr(error, "strerror", "a port is 0 to 65535")
        raise CommandError(f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port.") from None
    return listener


def _gunicorn(listener: socket.socket) -> list[str]:
    return [
        *("-m", "api.server.web", "api.wsgi:application", "--config", "python:api.server.gunicorn_hooks"),
        *("--bind", f"fd://{listener.fileno()}", "--no-control-socket"),
        *("--worker-class", "api.server.buffering_worker.BufferingWorker"),
        *("--workers", str(settings.ASKCOURSE_WEB_PROCESSES), "--threads", str(settings.ASKCOURSE_WEB_THREADS)),
        *("--timeout", "120", "--graceful-timeout", str(GRACE_SECONDS - 1), "--log-level", "warning"),
    ]
