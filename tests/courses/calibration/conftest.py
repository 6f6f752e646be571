import csv

import pytest
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from courses.services.courses import find_course

SUBJECTS = ["algebra", "anatomy", "botany", "drama", "ethics", "geology"]
ROOMS = {subject: 100 + number for number, subject in enumerate(SUBJECTS)}
WORDINGS = ["Which room is the {} exam in?", "Where is the {} exam held?", "In what room is the {} exam?"]
OFF_TOPIC = ["Who won the football cup?", "How do I bake bread?", "What is the capital of Peru?", "Why do cats purr?"]


@pytest.fixture
def course(make_course):
    """Without the reader, which would take most of the time."""
    files = {
        f"{name}.md": f"# {name.title()}\n\nThe {name} exam is held in room {room}." for name, room in ROOMS.items()
    }
    return find_course(make_course(files, configure=["evidence_scorer.reader=never"]).code)


@pytest.fixture
def labels(tmp_path):
    """labels() gives a file of 22 questions, enough for a target of 35%. With `shift` they name the wrong rooms."""

    def write(shift=0):
        rows = [
            [w.format(name), f"{name}.md", f"room {room + shift}"] for name, room in ROOMS.items() for w in WORDINGS
        ]
        with (path := tmp_path / f"labels-{shift}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([["question", "material", "evidence"], *rows, *([q, "", ""] for q in OFF_TOPIC)])
        return path

    return write


@pytest.fixture
def worker(django_capture_on_commit_callbacks):
    """worker(action) does the action, and then the tasks that it queued."""

    def after(action):
        with django_capture_on_commit_callbacks(execute=True):
            result = action()
        for queued in OrmQ.objects.all():
            import_string(queued.task["func"])(*queued.task["args"])
            queued.delete()
        return result

    return after
