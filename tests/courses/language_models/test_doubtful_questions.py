"""A question whose evidence is too weak to quote, and too strong to dismiss."""

import pytest

from courses.services.ask import ask, ask_stream
from courses.services.course.courses import configure
from tests.courses.language_models.scripted import status
from tests.courses.language_models.texts import DATE, MIDTERM, SYLLABUS

ALL_IN_DOUBT = ["verdict.answer=1", "verdict.caveat=1", "llm.doubtful=0"]


def test_the_model_reads_whole_passages_and_its_answer_has_a_caveat(written_course, server):
    written_course(*ALL_IN_DOUBT)
    server.will(f"{DATE} [1].")

    answer = ask("CS101", MIDTERM)

    assert (answer["status"], answer["answer"], answer["cost"]["input_tokens"]) == ("caveat", f"{DATE} [1].", 100)
    assert answer["note"] and "October 14" in answer["citations"][0]["quote"]
    assert "NO_ANSWER" in server.prompt()[0] and SYLLABUS.strip().rpartition("\n")[2] in server.prompt()[1]


@pytest.mark.parametrize(
    ("reply", "degraded"),
    [
        ("NO_ANSWER", []),
        (f"{DATE} [1]. The passages do not give the time of day.", []),
        ("The midterm exam takes place on October 15 [1].", []),
        (status(500), ["generator:openai-compatible"]),
    ],
)
def test_the_refusal_stands_if_the_model_declines_invents_or_fails(written_course, server, reply, degraded):
    written_course(*ALL_IN_DOUBT)
    server.will(reply)

    *sentences, (_, answer) = ask_stream("CS101", MIDTERM)

    assert (answer["status"], answer["citations"], answer["degraded"]) == ("refused", [], degraded)
    assert "October" not in str(sentences) and len(server.requests) == 1


def test_no_call_is_made_for_a_course_that_quotes_or_has_switched_it_off(written_course, server):
    course = written_course(*ALL_IN_DOUBT)

    for settings in (["llm.doubtful=1"], ["llm.doubtful=0", "generator=extractive"]):
        configure(course, settings)
        assert (ask("CS101", MIDTERM)["status"], server.requests) == ("refused", [])
