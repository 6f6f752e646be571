import json

import pytest

from courses.access import Caller
from courses.services.ask import ask
from tests.courses.language_models.scripted import status
from tests.courses.language_models.texts import ANSWERING, CALL_USD, MIDTERM, SYLLABUS

ESSAY, LAB, DUE = "How long should the essay be?", "Where do I hand in the lab report?", "When is it due?"
ANN = Caller("ann")


def understood(course):
    return course.outcomes.latest("pk").question


def test_two_conversations_each_get_their_own_date(make_course, command, tmp_path):
    make_course({"syllabus.md": SYLLABUS}, configure=ANSWERING)
    turns = [(1, ESSAY), (2, LAB), (1, DUE), (2, DUE), (1, MIDTERM), (3, "When is the essay due?")]
    lines = [json.dumps({"course": "CS101", "question": text, "conversation": number}) for number, text in turns]
    (batch := tmp_path / "batch.jsonl").write_text("\n".join(lines))

    _, _, essay, lab, midterm, plain = map(json.loads, command("ask", "--batch", batch).out.splitlines())

    assert "March 3" in essay["answer"] and "April 9" not in essay["answer"]
    assert "April 9" in lab["answer"] and "March 3" not in lab["answer"]
    assert "October 14" in midterm["answer"] and plain["cached"]


def test_a_conversation_belongs_to_one_user_in_one_course(make_course):
    course, other = make_course(), make_course(code="BIO1")
    ask("CS101", ESSAY, ANN, conversation="1")
    strangers = [(course, Caller("bob"), "1"), (course, Caller(), "1"), (course, ANN, "2"), (course, ANN, "")]

    for where, caller, conversation in [*strangers, (other, ANN, "1"), (course, Caller("ann", staff=True), "1")]:
        ask(where.code, DUE, caller, conversation=conversation)
        assert understood(where) == DUE
    ask("CS101", DUE, ANN, conversation="1")
    assert understood(course) == "When is the essay due?"


def test_the_model_rewrites_a_follow_up_and_is_paid_even_for_a_cache_hit(written_course, server):
    course = written_course("generator=extractive")
    server.will(rewritten := "By when is the essay due?")
    ask("CS101", rewritten)
    ask("CS101", ESSAY, ANN, conversation="1")

    answer = ask("CS101", DUE, ANN, conversation="1")

    assert (understood(course), answer["cached"]) == (rewritten, True) and ESSAY in server.prompt()[1]
    assert answer["cost"]["usd"] == pytest.approx(CALL_USD) == course.outcomes.latest("pk").retrieval_usd

    ask("CS101", MIDTERM, ANN, conversation="1")

    assert (understood(course), len(server.requests)) == (MIDTERM, 1)


def test_the_rules_stand_in_for_a_model_that_answers_wanders_or_fails(written_course, server):
    course = written_course("generator=extractive")
    replies = ["The essay is due on May 5.", "What is an essay?", DUE, status(500)]

    for number, reply in enumerate(replies):
        server.will(reply)
        ask("CS101", ESSAY, ANN, conversation=str(number))
        answer = ask("CS101", DUE, ANN, conversation=str(number))
        assert understood(course) == "When is the essay due?"
    assert answer["degraded"] == ["follow-up:own"]


def test_rewriting_by_the_model_can_be_switched_off(written_course, server):
    course = written_course("generator=extractive", "llm.follow_ups=false")
    for question in (ESSAY, DUE):
        ask("CS101", question, ANN, conversation="1")

    assert (understood(course), server.requests) == ("When is the essay due?", [])
