import pytest

from courses.services.ask import ask, search
from courses.services.course.courses import configure
from courses.services.metrics import spending
from tests.courses.language_models.texts import CALL_USD, DATE, MIDTERM, QUOTED

JUDGING = ["evidence_scorer=llm", "verdict.caveat=0.6"]
SURE = '```json\n{"clarity": 10, "relevance": 9, "answerable": 9}\n```'


def test_the_models_judgement_decides_the_verdict_and_is_counted(written_course, server):
    course = written_course(*JUDGING)
    server.will(SURE, DATE, '{"clarity": 10, "relevance": 10, "answerable": 2}')

    sure, unsure = ask("CS101", MIDTERM), ask("CS101", "Who marks the midterm exam?")

    assert (sure["status"], sure["confidence"], sure["cost"]["input_tokens"]) == ("answered", 0.9, 200)
    assert (unsure["status"], unsure["confidence"], len(server.requests)) == ("refused", 0.2, 3)
    assert [outcome.confidence_usd for outcome in course.outcomes.all()] == pytest.approx([CALL_USD] * 2)
    search("CS101", MIDTERM)
    assert spending.status(course).spent == pytest.approx(4 * CALL_USD)


def test_a_reply_that_is_no_judgement_gives_a_caveat_and_is_still_counted(written_course, server):
    written_course(*JUDGING, "generator=extractive")
    server.will("I think so!")

    answer = ask("CS101", MIDTERM)

    assert (answer["status"], answer["degraded"]) == ("caveat", ["evidence_scorer:llm"])
    assert answer["cost"]["usd"] == pytest.approx(CALL_USD)


def test_at_the_limit_the_local_scorer_judges(written_course, server):
    course = written_course(*JUDGING, "llm.monthly_usd=0")

    answer = ask("CS101", MIDTERM)

    assert QUOTED in answer["answer"] and (answer["degraded"], server.requests) == (["spending-limit"], [])
    configure(course, ["evidence_scorer=learned"])
    assert answer["confidence"] == ask("CS101", MIDTERM)["confidence"]


def test_the_models_words_widen_the_search_once_and_only_if_asked(written_course, server):
    rooms = {f"room-{n}.md": f"Room {n} has a stash of chairs, where to put things." for n in range(25)}
    files = {"parking.md": "Velocipedes are parked behind the gymnasium.", **rooms}
    course = written_course("generator=extractive", "query.high=100", "query.low=0", "ranking.weak=1", files=files)
    server.will("velocipedes, parked, gymnasium")

    def found():
        result = search("CS101", "Where to put my stash in a room?", limit=20)
        assert "escalate" in result["timing_ms"]
        return "parking.md" in [passage["material"] for passage in result["passages"]]

    assert (found(), len(server.requests)) == (False, 0)
    configure(course, ["llm.expansion=true"])
    assert (found(), len(server.requests)) == (True, 1)
    ask("CS101", "Where to put my stash in a room?")
    assert course.outcomes.get().retrieval_usd == pytest.approx(CALL_USD)
