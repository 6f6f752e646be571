"""Models that reason before they answer, as different servers deliver them."""

import pytest

from courses.models import ComponentFailure
from courses.services.ask import ask, ask_stream
from courses.services.metrics import spending
from tests.courses.language_models.scripted import USAGE, says
from tests.courses.language_models.texts import DATE, MIDTERM, QUOTED, ROOM

ANSWER = f"{DATE} [1]."


def reasons_for(tokens, in_field):
    """Reasons for so many tokens, and answers only if the request leaves room after that."""

    def reply(exchange):
        has_room = exchange.body["max_tokens"] > tokens
        if in_field:
            exchange.event({"choices": [{"delta": {"reasoning": f"{ROOM}."}}]})
        else:
            exchange.write(f"Okay, the exam. {ROOM}. Then{'</think>' * has_room}")
        says(ANSWER * has_room, finish="stop" if has_room else "length")(exchange)

    return reply


def sentences():
    return [content["text"] for name, content in ask_stream("CS101", MIDTERM, use_cache=False) if name == "sentence"]


def test_reasoning_with_only_a_closing_tag_is_no_part_of_the_answer_and_is_then_expected(written_course, server):
    written_course()
    server.will(f"{ROOM}. That is not what was asked.\n</think>\n\n{ANSWER}")

    answer = ask("CS101", MIDTERM)

    assert (answer["answer"], answer["degraded"], len(server.requests)) == (ANSWER, [], 2)
    assert (sentences(), len(server.requests)) == ([ANSWER], 3)


@pytest.mark.parametrize("in_field", [True, False])
def test_a_model_that_reasons_answers_with_the_default_limits(written_course, server, in_field):
    written_course()
    server.will(reasons_for(1500, in_field))

    assert sentences() == sentences() == [ANSWER]
    assert [request.body["max_tokens"] for request in server.requests] == [200, 2248, 2248]


def test_a_plain_reply_that_is_cut_short_is_not_taken_for_reasoning(written_course, server):
    written_course()
    server.will(says(f"First, the student should note the date. {ANSWER} The", finish="length"))

    assert (sentences(), len(server.requests)) == ([ANSWER], 1)


def test_the_effort_is_sent_and_an_allowance_gives_way_to_the_limits(written_course, server, provide):
    written_course()
    provide(reasoning_effort="low", reasoning_tokens=16_000)
    server.will(reasons_for(1500, in_field=False), reasons_for(5000, in_field=False), ANSWER)

    assert sentences() == [ANSWER]
    assert server.requests[0].body["reasoning_effort"] == "low" and 3000 < server.requests[0].body["max_tokens"] < 4000
    assert QUOTED in sentences()[0] and "used up its tokens on reasoning" in ComponentFailure.objects.get().error
    assert sentences() == [ANSWER]  # it need not reason each time


@pytest.mark.parametrize("apart", [{"total_tokens": 1020}, {"completion_tokens_details": {"reasoning_tokens": 900}}])
def test_reasoning_that_is_counted_apart_is_charged_to_the_month(written_course, server, apart):
    course = written_course()
    server.will(says(ANSWER, usage=USAGE | apart))

    assert ask("CS101", MIDTERM)["cost"]["output_tokens"] == 920
    assert spending.status(course).spent == pytest.approx((100 * 0.01 + 920 * 0.03) / 1000)
