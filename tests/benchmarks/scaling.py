"""What the benchmarks of load, size and memory share: their arguments, copied courses, and an HTTP client."""

import argparse
import itertools
import json
import time
import uuid
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.api.serving import eventually, serving
from training.question_sets import read_set

NOISE = 0.02  # in each of 384 dimensions, which leaves a copy at a cosine of about 0.93 from its original


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", type=Path, help="the folder that holds the question sets")
    parser.add_argument("--set", default="textbook", help="the one to use")
    parser.add_argument("--keep", help="a data folder to keep, so that a later run need not index the set again")
    return parser


def questions_of(options):
    return read_set(options.sets / options.set)


@contextmanager
def scratch_courses():
    """Gives a maker of empty courses, which are deleted afterwards so that a kept data folder stays as it was."""
    from courses.services.course import courses

    made = []

    def make():
        made.append(courses.ensure_course(f"copy-{uuid.uuid4().hex[:8]}", "en"))
        return made[-1]

    try:
        yield make
    finally:
        for course in made:
            courses.delete_course(course)


def fill_with_copies(course, originals, passages):
    """Indexes copies of the originals' materials, up to that many passages. A twentieth are in each `week`.

    The copies' vectors are the originals' with noise added, so nothing is embedded.
    """
    from django.db import transaction

    from courses.models import Embedding, Material, MaterialVersion, Passage
    from courses.services.index import build_runner
    from courses.storage import vectors

    chance = np.random.default_rng(course.pk)
    versions = MaterialVersion.objects.filter(material__course__in=originals, state="ready").defer("document")
    with transaction.atomic():
        for number, original in enumerate(itertools.cycle(versions.select_related("material").order_by("pk"))):
            if passages <= 0:
                break
            rows = list(original.passages.order_by("number").values()[:passages])
            passages -= len(rows)
            material = Material.objects.create(course=course, name=f"{number}.md", metadata={"week": number % 20})
            kept = {name: getattr(original, name) for name in ("checksum", "reading", "title", "languages")}
            material.current = MaterialVersion.objects.create(material=material, state="read", **kept)
            material.save()
            fresh = {row["digest"]: uuid.uuid4().hex for row in rows}
            Passage.objects.bulk_create(
                Passage(**row | {"id": None, "version_id": material.current_id, "digest": fresh[row["digest"]]})
                for row in rows
            )
            Embedding.objects.bulk_create(
                Embedding(
                    course=course,
                    model=stored.model,
                    digest=fresh[stored.digest],
                    vector=vectors.rows_to_bytes(_noisy(vectors.rows_from_bytes(stored.vector), chance)),
                )
                for stored in Embedding.objects.filter(course=original.material.course_id, digest__in=fresh)
            )
    build_runner.build_now(course)
    return course


def _noisy(rows, chance):
    rows = rows + chance.normal(0, NOISE, rows.shape[1])
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class Reply(NamedTuple):
    status: int  # 0 if none came
    seconds: float
    retry_after: str = ""
    cached: bool = False
    degraded: bool = False


class Service:
    """A bare connection for each request, since the clients take their time from the server's cores."""

    def __init__(self, server, key):
        self.server, self._headers = server, {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def ask(self, course, question):
        return self.request("POST", f"/api/v1/courses/{course}/ask/", json.dumps({"question": question}).encode())

    def request(self, method, path, body=None):
        started = time.perf_counter()
        try:
            with closing(HTTPConnection(self.server.url.removeprefix("http://"), timeout=300)) as connection:
                connection.request(method, path, body, self._headers)
                response = connection.getresponse()
                content = response.read()
        except (OSError, HTTPException):
            return Reply(0, time.perf_counter() - started)
        seconds, retry_after = time.perf_counter() - started, response.getheader("Retry-After", "")
        answer = json.loads(content) if response.getheader("Content-Type") == "application/json" else {}
        return Reply(response.status, seconds, retry_after, bool(answer.get("cached")), bool(answer.get("degraded")))


@contextmanager
def service(*options):
    """`askcourse serve`, with its default settings, on this process's data folder."""
    from django.conf import settings

    from courses.models import Course
    from courses.services.accounts import keys

    with serving(settings.ASKCOURSE_HOME, *options) as server:
        running = Service(server, keys.create_key("benchmark", Course.objects.all()))
        eventually(lambda: running.request("GET", "/healthz").status == 200)
        yield running


def spread(seconds):
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    return f"median {median:.1f} ms, p95 {p95:.1f} ms"
