"""A site of real processes, light enough to start many: it has the components of light_plugin.py and no models."""

import json
import os
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from tests.api.serving import askcourse, serving, submit

LIGHT = ["embedder=hashed", "reranker=overlap", "evidence_scorer=signals"]
EXAM, PARKING, KEY = "The exam is in room Z91.", "Students park in the north lot.", "The answer to problem one is 42."
WHERE, PARK, PROBLEM = "Which room is the exam in?", "Where do students park?", "What is the answer to problem one?"


def install_light_plugin(folder):
    """Returns the variables that make a process use it."""
    (info := folder / "light-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: light\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[askcourse]\nlight = light_plugin\n")
    (folder / "light_plugin.py").write_text(Path(__file__).with_name("light_plugin.py").read_text())
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {"PYTHONPATH": path, "ASKCOURSE_DEFAULTS": " ".join(LIGHT)}


@dataclass
class Site:
    home: Path
    variables: dict = field(default_factory=dict)
    key: str = ""
    password: str = ""

    def at(self, home, **variables):
        return Site(home, self.variables | variables, self.key, self.password)

    def attempt(self, *words):
        return askcourse(self.home, *words, **self.variables)

    def run(self, *words):
        ran = self.attempt(*words)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def run_all(self, *commands):
        """Several commands in one process, which starts only once."""
        return self._python("\n".join(f"call_command(*{[*map(str, words)]!r})" for words in commands))

    def evaluate(self, code):
        """Runs Python in the site, and returns the JSON that it prints."""
        return json.loads(self._python(code))

    def _python(self, code):
        imports = "import json, sys; from django.core.management import call_command"
        return self.run("shell", "--verbosity", "0", "--command", f"{imports}\n{code}")

    @contextmanager
    def serving(self, *options):
        with (
            serving(self.home, *options, **self.variables) as server,
            httpx.Client(base_url=server.url, follow_redirects=True, timeout=120, trust_env=False) as browser,
        ):
            yield Visitor(self, server, browser)


@dataclass
class Visitor:
    site: Site
    server: object
    browser: httpx.Client

    def post_question(self, question, **more):
        headers = {"Authorization": f"Bearer {self.site.key}"}
        return self.browser.post("/api/v1/courses/CS101/ask/", json={"question": question, **more}, headers=headers)

    def answer(self, question):
        response = self.post_question(question)
        assert response.status_code == 200 and not response.json()["degraded"], response.text
        return response.json()["answer"]

    def sign_in(self):
        page = submit(self.browser, "/admin/login/?next=/admin/", {"username": "admin", "password": self.site.password})
        assert "CS101" in page.text

    def upload(self, name, content):
        page = submit(self.browser, "/admin/courses/course/1/upload/", {}, files={"files": (name, content)})
        assert "Files received: 1" in page.text
