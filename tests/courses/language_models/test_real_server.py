"""Against a server that is not ours. `.ci/chat-server pytest …` starts one."""

import os

import pytest

from courses.services.ask import ask, ask_stream
from tests.courses.language_models.texts import MIDTERM


@pytest.fixture
def real_course(written_course, provide):
    if not (url := os.environ.get("CHAT_SERVER_URL")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chat server: run the tests through .ci/chat-server")
    provide(url=url, model=os.environ["CHAT_SERVER_MODEL"], timeout=300)
    return written_course("generator.most_tokens=24")


def test_a_streamed_answer_holds_only_what_the_passage_supports(real_course):
    *sentences, (_, answer) = ask_stream("CS101", MIDTERM)

    assert answer["degraded"] == [] and " ".join(data["text"] for _, data in sentences) == answer["answer"]
    assert "October 14" in answer["citations"][0]["quote"]
    assert answer["cost"]["input_tokens"] > 100 and 0 < answer["cost"]["output_tokens"] <= 24


def test_a_call_that_is_not_streamed_is_read_and_counted(real_course):
    ask("CS101", "Who won the football cup?", conversation="1", filters={"week": 99})

    answer = ask("CS101", "When was it?", conversation="1", filters={"week": 99})  # no passage, so no writing

    assert answer["degraded"] == [] and "football cup" in real_course.outcomes.latest("pk").question
    assert real_course.outcomes.latest("pk").detail.usage.keys() == {"follow-up"} and answer["cost"]["output_tokens"]
