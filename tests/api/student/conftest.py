import json

import pytest
from django.test import Client

from courses.services.students.links import student_link
from tests.api.browsing import browser, tab  # noqa: F401

ANY_EVIDENCE = ["verdict.caveat=0.01"]  # for tests of what follows the verdict


class Student:
    """Does what the page's script does."""

    def __init__(self, token):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {token}"})

    def post(self, path, **body):
        return self.client.post(f"/student/{path}", body, content_type="application/json")

    def events(self, question, **more):
        blocks = self.post("ask", question=question, **more).getvalue().decode().strip().split("\n\n")
        pairs = (block.removeprefix("event: ").split("\ndata: ") for block in blocks)
        return [(name, json.loads(data)) for name, data in pairs]

    def ask(self, question, **more):
        return self.events(question, **more)[-1][1]

    def get(self, path):
        return self.client.get(f"/student/{path}").json()

    def replies(self):
        return self.get("replies")


@pytest.fixture
def student(home):
    """student(course, "id") holds a link; student(page=response) holds the pass of that page."""

    def make(course=None, user="student-1", page=None):
        return Student(page.context["token"] if page else student_link(course, user)[0].split("/")[-2])

    return make
