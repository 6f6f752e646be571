"""A real server under load, on loopback with SQLite, while its worker builds an index. The clients share its cores.

python -m tests.benchmarks.load SETS [--seconds 60]
"""

import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from tests.api.serving import eventually
from tests.benchmarks import scaling
from tests.benchmarks.scaling import spread
from tests.benchmarks.site import indexed_courses, site

CLIENTS, CROWD = 20, 100
TROUBLE = ("database is locked", "Traceback")
RATE = 4  # questions a second
PAUSE = 0.5  # of a client that was turned away; far less than Retry-After asks


class Load:
    def __init__(self, service, questions, new_course):
        self._service, self._new_course = service, new_course
        self._questions, self._folders = itertools.cycle(questions), sorted({q.folder for q in questions})
        self._pool = ThreadPoolExecutor(CROWD + 1)

    def ask(self):
        question = next(self._questions)
        return self._service.ask(question.course, question.case.question)

    def clients(self, number, seconds, request=None, pause=0.0):
        """Each sends its next request when it has its reply."""
        end = time.monotonic() + seconds

        def client():
            replies = []
            while time.monotonic() < end:
                replies.append((request or self.ask)())
                time.sleep(pause if replies[-1].status == 200 else PAUSE)
            return replies

        return [self._pool.submit(client) for _ in range(number)]

    def arrivals(self, seconds):
        """At random moments, whether or not the earlier ones have their replies."""
        started, moments = time.monotonic(), np.sort(np.random.default_rng(0).uniform(0, seconds, RATE * seconds))

        def arrive():
            sent = []
            for moment in moments:
                time.sleep(max(0, started + moment - time.monotonic()))
                sent.append(self._pool.submit(self.ask))
            return [future.result() for future in sent]

        return [self._pool.submit(arrive)]

    def is_building(self):
        """Uploads the set's files to a new course whenever the worker has nothing left to do."""
        from courses.models import IndexBuild
        from courses.services.index import build_queue
        from courses.services.materials import ingest, materials

        states = set(IndexBuild.objects.values_list("state", flat=True))
        assert "failed" not in states, "a build failed"
        if not states & {"queued", "running"}:
            ingest.take_paths(course := self._new_course(), self._folders, materials.MaterialSettings())
            build_queue.request_build(course)
        return "running" in states

    def during_a_build(self, futures):
        building = []
        while wait(futures, timeout=0.5).not_done:
            building.append(self.is_building())
        return replies_of(futures), f"a build ran {np.mean(building):.0%} of the time"


def replies_of(futures):
    return [reply for future in futures for reply in future.result()]


def summary(replies):
    errors = Counter(reply.status for reply in replies if reply.status != 200 or reply.degraded)
    counts = f"{len(replies)} questions, {sum(reply.cached for reply in replies)} cached, {errors.total()} errors"
    return f"{counts}{f' {dict(errors)}' if errors else ''}, {spread([reply.seconds for reply in replies])}"


def overload(load, service, seconds):
    paths = itertools.cycle(["/healthz", "/static/askcourse/page.css"])
    crowd, probe = (
        load.clients(CROWD, seconds),
        load.clients(1, seconds, lambda: service.request("GET", next(paths)), 0.1),
    )
    replies, probes = replies_of(crowd), replies_of(probe)
    refused = [reply for reply in replies if reply.status == 503 and reply.retry_after]
    yield f"{CROWD} clients for {seconds} s, admitted: {summary([reply for reply in replies if reply not in refused])}"
    yield f"  503 with Retry-After: {len(refused)}" + (f", {spread([r.seconds for r in refused])}" if refused else "")
    failed = sum(reply.status != 200 for reply in probes)
    yield f"  /healthz and a static file: {failed} of {len(probes)} failed, {spread([r.seconds for r in probes])}"
    yield f"  straight afterwards, one client: {summary([load.ask() for _ in range(10)])}"


def measure(questions, seconds):
    from courses.services.course.courses import configure

    courses = indexed_courses(questions).values()
    layers = [course.configuration for course in courses]
    for course in courses:
        configure(course, ["cache.size=1"])  # so that questions miss the cache, and still write to it
    try:
        with scaling.scratch_courses() as new_course, scaling.service() as service:
            load = Load(service, questions, new_course)
            replies_of(load.clients(2, 2))
            eventually(load.is_building)
            started = time.monotonic()
            replies, building = load.during_a_build(load.clients(CLIENTS, seconds))
            rate = len(replies) / (time.monotonic() - started)
            yield f"{CLIENTS} clients for {seconds} s ({building}): {rate:.1f} a second, {summary(replies)}"
            replies, building = load.during_a_build(load.arrivals(seconds // 2))
            yield f"{RATE} questions a second for {seconds // 2} s ({building}): {summary(replies)}"
            yield from overload(load, service, max(2, seconds // 6))
            log = service.server.log.read_text()
            yield "In the log: " + ", ".join(f"{log.count(sign)} '{sign}'" for sign in TROUBLE)
    finally:
        for course, layer in zip(courses, layers, strict=True):
            course.configuration = layer
            course.save(update_fields=["configuration"])


def main(words=None):
    parser = scaling.arguments(__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args(words)
    with site(options.keep):
        for line in measure(scaling.questions_of(options), options.seconds):
            print(line, flush=True)


if __name__ == "__main__":
    main()
