"""Two web nodes and two workers, each pair with a data folder of its own, on one database and one uploads folder."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import psycopg
import pytest

from tests.api.serving import askcourse, eventually, scraped, serving, submit
from tests.faults.site import install_light_plugin
from tests.postgres import cluster, needs_pgvector

METRICS_KEY = "m" * 32
TRIP, EXAM = "Where does the field trip leave from?", "When is the midterm?"


class Site:
    def __init__(self, stack, folder):
        url = cluster().new_database()
        self.database = stack.enter_context(psycopg.connect(url, autocommit=True))
        (folder / "uploads").mkdir()
        self._folder, self._variables = (
            folder,
            {
                "DATABASE_URL": url,
                "ASKCOURSE_SECRET_KEY": "s" * 50,
                "ASKCOURSE_UPLOADS": str(folder / "uploads"),
                "ASKCOURSE_METRICS_KEY": METRICS_KEY,
                **install_light_plugin(folder),
            },
        )

        def start(name, processes):
            return stack.enter_context(serving(folder / name, **self._variables, ASKCOURSE_WEB_PROCESSES=processes))

        with ThreadPoolExecutor() as pool:  # together, on an empty database
            self.servers = list(pool.map(start, "ab", "21"))
        self.nodes = [
            stack.enter_context(httpx.Client(base_url=server.url, timeout=300, follow_redirects=True, trust_env=False))
            for server in self.servers
        ]
        (password,) = filter(None, (server.password for server in self.servers))
        first, second = self.nodes
        submit(first, "/admin/login/?next=/admin/", {"username": "admin", "password": password})
        second.cookies = first.cookies
        self._key = {"Authorization": f"Bearer {self.command('apikey', 'lms', '--manage').splitlines()[-1]}"}

    def command(self, *words):
        ran = askcourse(self._folder / "shell", *words, **self._variables)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def values(self, query, *parameters):
        return [value for (value,) in self.database.execute(query, parameters or None)]

    def new_course(self, code):
        self._code = code
        self.nodes[0].post(
            "/api/v1/courses/", json={"code": code, "language": "en"}, headers=self._key
        ).raise_for_status()
        (self._course,) = self.values("SELECT id FROM courses_course WHERE code = %s", code)

    def upload(self, node, name, text):
        submit(node, f"/admin/courses/course/{self._course}/upload/", {}, files={"files": (name, text.encode())})

    def act(self, node, action, name):
        chosen = self.values("SELECT id FROM courses_material WHERE course_id = %s AND name = %s", self._course, name)
        submit(node, "/admin/courses/material/", {"action": action, "_selected_action": chosen, "post": "yes"})

    def settle(self):
        eventually(lambda: not self.values("SELECT id FROM courses_indexbuild WHERE state IN ('queued', 'running')"))

    def ask(self, node, question):
        headers = self._key | {"Connection": "close"}
        answer = node.post(f"/api/v1/courses/{self._code}/ask/", json={"question": question}, headers=headers).json()
        assert not answer["degraded"]
        return answer


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(stack, tmp_path_factory.mktemp("nodes"))


@pytest.mark.parametrize("vectors", ["hnsw", "pgvector"])
def test_what_is_done_through_one_node_holds_at_once_on_the_other(site, vectors):
    one, other = site.nodes
    site.new_course(vectors)
    if vectors == "pgvector":
        needs_pgvector(site.database)
        site.command("configure", vectors, "retriever=pgvector,bm25")
    eventually(lambda: len(site.values("SELECT 1 FROM courses_worker")) == 2)

    site.upload(one, "trip.txt", "The field trip leaves from the north gate at 8 am.")
    site.upload(other, "exam.txt", "The midterm is on 14 October in room 204.")
    site.settle()
    assert "14 October" in site.ask(one, EXAM)["answer"]
    link = site.ask(other, TRIP)["citations"][0]["url"].replace("#quote", "original")
    assert site.ask(one, TRIP)["cached"]
    assert "north gate" in other.get(link).text and "north gate" in one.get(httpx.URL(link).raw_path.decode()).text

    site.act(one, "make_staff_only", "trip.txt")
    assert "north gate" not in str(site.ask(other, TRIP))
    assert httpx.get(link, trust_env=False).status_code == 404

    site.upload(other, "exam.txt", "The midterm is on 21 October in room 204.")
    assert "14 October" not in str(site.ask(one, EXAM))
    site.settle()
    assert "21 October" in site.ask(one, EXAM)["answer"]

    site.act(other, "delete_selected", "exam.txt")
    assert "October" not in str(site.ask(one, EXAM))
    site.settle()

    assert set(site.values("SELECT state || attempts FROM courses_indexbuild")) == {"done1"}
    embedded = "SELECT sum(embedded_count) FROM courses_indexbuild JOIN courses_course c ON c.id = course_id"
    assert site.values(f"{embedded} WHERE code = %s", vectors) == [3]
    tables = "SELECT tablename FROM pg_tables WHERE tablename LIKE 'pgvector%'"
    eventually(lambda: len(site.values(tables)) == (vectors == "pgvector"))


def test_each_node_adds_up_the_metrics_of_all_its_processes_and_logs_json(site):
    node = site.nodes[0]
    site.new_course("counted")
    before = scraped(node, METRICS_KEY)("answers_total")

    def processes():
        lines = [json.loads(line) for line in site.servers[0].log.read_text().splitlines() if line.startswith("{")]
        return [line["process"] for line in lines if line.get("route", "").endswith("/ask")]

    def ask_together():
        with ThreadPoolExecutor(8) as pool:
            answers.extend(pool.map(site.ask, [node] * 8, [EXAM] * 8))
        return len(set(processes()[earlier:])) == 2

    answers, earlier = [], len(processes())
    eventually(ask_together)

    figures = scraped(node, METRICS_KEY)
    assert figures("answers_total") - before == len(answers)
    assert figures("answer_duration_seconds_count") == figures("answers_total")
    assert figures("questions_in_progress") == 0
    for server in site.servers:
        assert "midterm" not in server.log.read_text() and "Traceback" not in server.log.read_text()
