"""What staff hide while a slow language model writes does not reach the student."""

import pytest

from courses.services.ask import ask, ask_stream, search
from courses.services.materials import edits, releases
from plugins.generators.openai_compatible import OpenAICompatibleGenerator
from ragcore.pipeline import Pipeline
from tests.courses.language_models.texts import DATE, MIDTERM, ROOM, SYLLABUS

FILES = {"syllabus.md": SYLLABUS, "parking.md": "Students park in the north lot."}
CHANGES = {
    "staff only": lambda course, name: edits.edit(course.materials.get(name=name), {"staff_only": True}, "ana"),
    "withdrawn": lambda course, name: releases.apply(course.materials.filter(name=name), "withdraw-now", by="ana"),
    "removed": lambda course, name: edits.remove(course.materials.get(name=name)),
}


@pytest.fixture
def course(written_course, server):
    server.will(f"{DATE} [1]. {ROOM} [1].")
    return written_course(files=FILES)


@pytest.mark.parametrize("change", CHANGES)
def test_no_further_part_of_a_streamed_answer_is_sent(course, change):
    events = ask_stream("CS101", MIDTERM)
    assert DATE in next(events)[1]["text"]

    CHANGES[change](course, "syllabus.md")

    ((name, answer),) = events
    assert name == "answer" and not any(secret in str(answer) for secret in ("Room 210", "October", "syllabus"))
    assert course.outcomes.get().status == answer["status"]


def test_an_answer_that_rests_on_other_materials_is_finished(course, server, add_files):
    add_files(course, {"later.md": "The field trip leaves at 8 am."}, build=False)
    events = ask_stream("CS101", MIDTERM, filters={"material": "syllabus.md"})
    next(events)

    CHANGES["staff only"](course, "parking.md")

    assert ROOM in list(events)[-1][1]["answer"] and len(server.requests) == 1


def hide_after(monkeypatch, course, owner, name, calls=1):
    method, left = getattr(owner, name), [calls]

    def then_hide(*arguments):
        result = method(*arguments)
        left[0] -= 1
        if not left[0]:
            CHANGES["staff only"](course, "syllabus.md")
        return result

    monkeypatch.setattr(owner, name, then_hide)


def test_an_answer_that_comes_whole_is_checked_too(course, monkeypatch):
    hide_after(monkeypatch, course, OpenAICompatibleGenerator, "stream")
    assert "October" not in str(ask("CS101", MIDTERM))


def test_so_are_the_passages_of_a_search(course, monkeypatch):
    hide_after(monkeypatch, course, Pipeline, "search")
    assert "October" not in str(search("CS101", MIDTERM))


def test_so_are_the_first_answers_of_a_batch(course, monkeypatch, client, bearer):
    hide_after(monkeypatch, course, Pipeline, "stream", calls=2)
    body = {"questions": [{"question": MIDTERM}, {"question": "Where do students park?"}]}

    response = client.post("/api/v1/courses/CS101/ask/batch/", body, "application/json", headers=bearer(course))

    first, second = response.json()["results"]
    assert first["error"]["status"] == 503 and "north lot" in second["answer"] and "October" not in response.text
