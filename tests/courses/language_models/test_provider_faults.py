import json
import logging

import pytest
from django.core import serializers

from courses.models import ComponentFailure, OutcomeDetail
from courses.services.ask import ask
from courses.services.metrics import spending
from tests.courses.language_models.scripted import breaks_off, goes_on, says, stalls, status
from tests.courses.language_models.texts import DATE, KEY, MIDTERM, QUOTED

ECHO = json.dumps({"error": {"message": f"Incorrect API key provided: {KEY}"}})
BEGUN = f"{DATE} [1]. The"
# What the server does, how many requests it gets, whether that may have cost anything, and what staff are told.
FAULTS = [
    (status(429, Retry_After="0"), 3, False, "status 429"),
    (status(429, Retry_After="3600"), 1, False, "status 429"),
    (status(429, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), 1, False, "status 429"),
    (status(429, '{"error": {"code": "insufficient_quota"}}', Retry_After="0"), 1, False, "quota"),
    (status(503, Retry_After_Ms="1"), 3, False, "status 503"),
    (status(500, ECHO), 1, False, "status 500"),
    (status(401, ECHO), 1, False, "Check its key"),
    (status(307, Location="/elsewhere"), 1, False, "status 307"),
    (lambda exchange: None, 1, True, "connection to the provider broke"),
    (breaks_off(BEGUN), 1, True, "broke off"),
    (breaks_off(BEGUN, "data: [DONE]\n\n"), 1, True, "broke off"),
    (breaks_off(BEGUN, f"data: {ECHO}\n\n"), 1, True, "reported an error"),
    (breaks_off(BEGUN, 'data: {"choices": [{"de'), 1, True, "not a chat completion"),
    (says(" "), 1, True, "empty"),
    (says(DATE, finish="content_filter"), 1, True, "content_filter"),
    (status(200, f"<html>{KEY}</html>"), 1, True, "not a chat completion"),
    (status(200, "[1]"), 1, True, "not a chat completion"),
    (status(200, '{"choices": [{"message": {"content": 7}, "finish_reason": "stop"}]}'), 1, True, "not a chat"),
    (stalls, 1, True, "did not finish"),
    (goes_on(BEGUN), 1, True, "did not finish"),
]


def test_each_fault_gives_the_extractive_answer_with_its_cost_and_without_the_key(
    written_course, server, provide, caplog
):
    course, paid = written_course(), 0
    caplog.set_level(logging.DEBUG)
    for fault, requests, costs, cause in FAULTS:
        provide(timeout=1 if cause == "did not finish" else 30)
        server.will(fault)
        server.requests.clear()

        answer = ask("CS101", MIDTERM, explain=True)

        assert QUOTED in answer["answer"] and answer["degraded"] == ["generator:openai-compatible"], cause
        assert (len(server.requests), answer["cost"]["usd"] > 0, answer["cached"]) == (requests, costs, False), cause
        assert cause in ComponentFailure.objects.get().error and KEY not in json.dumps(answer)
        paid += answer["cost"]["usd"]
    assert spending.status(course).spent == pytest.approx(paid)
    assert KEY not in caplog.text + serializers.serialize("json", OutcomeDetail.objects.all())


def test_a_busy_provider_is_tried_again(written_course, server):
    written_course()
    server.will(status(503), DATE)

    answer = ask("CS101", MIDTERM)

    assert (answer["answer"], answer["degraded"], answer["cost"]["input_tokens"]) == (f"{DATE} [1]", [], 100)


def test_a_provider_that_is_down_costs_nothing(written_course, server):
    course = written_course()
    server.stop()

    assert QUOTED in ask("CS101", MIDTERM)["answer"]
    assert spending.status(course).spent == 0 and "cannot be reached" in ComponentFailure.objects.get().error


def test_tokens_are_estimated_when_the_provider_counts_none(written_course, server):
    written_course()
    server.will(says(DATE, usage=None))

    cost = ask("CS101", MIDTERM)["cost"]

    assert cost["output_tokens"] == 11 and cost["input_tokens"] > len("".join(server.prompt())) / 4
