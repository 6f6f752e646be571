import json

import pytest

from courses.services.ask import ask, ask_stream
from courses.services.metrics import spending
from courses.storage.store import DatabaseStore
from ragcore import InvalidInput
from tests.courses.language_models.scripted import breaks_off, goes_on
from tests.courses.language_models.texts import DATE, MIDTERM, QUOTED, ROOM, SYLLABUS


@pytest.fixture
def post(client, bearer):
    def send(course, question=MIDTERM):
        headers = bearer(course) | {"Accept": "text/event-stream"}
        body = {"question": question, "stream": True}
        return client.post("/api/v1/courses/CS101/ask/", body, content_type="application/json", headers=headers)

    return send


def events(response):
    frames = (frame.split("\n") for frame in response.getvalue().decode().removesuffix("\n\n").split("\n\n"))
    return [(name.removeprefix("event: "), json.loads(data.removeprefix("data: "))) for name, data in frames]


def test_checked_sentences_come_one_by_one_and_then_the_answer(written_course, server, post):
    server.will(f"{DATE} [1]. The midterm exam is open book [1]. {ROOM} [1].")

    response = post(written_course())

    *sentences, (last, answer) = events(response)
    assert response["Content-Type"].startswith("text/event-stream") and response["X-Accel-Buffering"] == "no"
    assert sentences == [("sentence", {"text": f"{DATE} [1]."}), ("sentence", {"text": f"{ROOM} [1]."})]
    assert (last, answer["answer"]) == ("answer", f"{DATE} [1]. {ROOM} [1].")
    assert answer.keys() == ask("CS101", MIDTERM).keys()


def test_an_answer_that_no_model_writes_comes_at_once(make_course):
    make_course({"syllabus.md": SYLLABUS})

    for question in (MIDTERM, MIDTERM, "Who won the football cup?"):
        (first, sentence), (last, answer) = ask_stream("CS101", question)
        assert (first, last, sentence["text"]) == ("sentence", "answer", answer["answer"])


def test_bad_input_is_an_error_before_any_event(make_course, post):
    course = make_course()

    assert (post(course, "?").status_code, post(course, "?")["Content-Type"]) == (400, "application/problem+json")
    with pytest.raises(InvalidInput):
        next(ask_stream("CS999", MIDTERM))


def test_after_a_stream_breaks_the_last_event_holds_the_extractive_answer(written_course, server):
    written_course()
    server.will(breaks_off(f"{DATE} [1]. The"))

    (_, sentence), (_, answer) = ask_stream("CS101", MIDTERM)

    assert sentence["text"].startswith(DATE) and QUOTED in answer["answer"] and answer["degraded"]


@pytest.mark.django_db(transaction=True)  # closing a response lets go of the database connection
@pytest.mark.parametrize("frames_read", [0, 1])
def test_hanging_up_stops_the_model_and_the_cost_is_recorded(written_course, server, post, frames_read):
    course = written_course()
    server.will(goes_on(f"{DATE} [1]. The", then=" and so on"), ROOM)

    response = post(course)
    assert all(DATE.encode() in next(response.streaming_content) for _ in range(frames_read))
    response.close()

    outcome = course.outcomes.get()
    assert server.hung_up.wait(10) and outcome.detail.degraded == ["stopped"]
    assert outcome.output_tokens > 0 and spending.status(course).spent == pytest.approx(outcome.usd)
    assert ask("CS101", MIDTERM)["answer"].startswith(ROOM)  # half an answer was not cached


def test_a_failure_after_the_first_sentence_is_an_error_event(written_course, server, post, monkeypatch):
    server.will(DATE)
    monkeypatch.delattr(DatabaseStore, "record")

    name, problem = events(post(written_course()))[-1]

    assert (name, problem["status"]) == ("error", 500)
