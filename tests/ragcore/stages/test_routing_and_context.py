"""Query confidence, routes, and how the context grows, on the sample course."""

import pytest

from plugins.inference.onnx_models import OnnxPairScorer
from ragcore import Reranker, hookimpl

BROAD = "Compare the running times of the sorting and searching algorithms."


def step(answer, stage):
    return next(step for step in answer["trace"] if step["stage"] == stage)


@pytest.mark.parametrize(
    ("question", "level", "action", "limit"),
    [
        ("How does binary search work in CS101 week 2?", "high", "retrieve-standard", 10),
        ("How would I build a linked list?", "medium", "retrieve-expanded", 15),
        ("What about that?", "low", "retrieve-aggressive", 20),
        ("Who won the football world cup in 2018?", "low", "retrieve-aggressive", 20),
    ],
)
def test_query_confidence_picks_the_route(cs101, question, level, action, limit):
    answer = cs101.ask(question, explain=True)
    assert [step(answer, "route")[key] for key in ("level", "action", "limit")] == [level, action, limit]
    assert ("expand" in answer["timing_ms"]) == (level != "high" and bool(answer["ranked"]))
    assert len(answer["route"]["reasons"]) >= 2


@pytest.mark.parametrize(("place", "is_code"), [("CS101", 1), ("cs 101", 1), ("page 123", 0), ("CS1010", 0)])
def test_only_this_courses_code_counts(cs101, place, is_code):
    features = step(cs101.ask(f"What is recursion in {place}?", explain=True), "score")["features"]
    assert features["course_code"] == is_code
    assert "historical" not in features


def test_without_expansion_medium_takes_the_standard_route(cs101_with):
    answer = cs101_with("expansion.enabled=false").ask("How would I build a linked list?")
    assert answer["route"]["action"] == "retrieve-standard"


def test_weak_evidence_escalates_once(cs101_with):
    course = cs101_with("query.high=0", "query.low=0")
    weak = course.ask("Who won the football world cup?", explain=True)
    assert [step["action"] for step in weak["trace"] if step["stage"] == "escalate"] == ["retrieve-expanded"]
    assert weak["route"]["action"] == "retrieve-expanded"
    assert course.ask("What is the late policy?")["route"]["action"] == "retrieve-standard"


def test_a_clear_winner_ends_reranking_and_the_context_early(cs101):
    answer = cs101.ask("What is the late policy?", explain=True)
    assert (step(answer, "rerank")["read"], answer["iterations"], answer["k"]) == (2, 1, 1)


def test_the_built_in_reranker_can_be_made_to_read_on(course_of):
    files = {"exam.md": "The exam is on Monday.", "lab.md": "Labs need goggles.", "essay.md": "Essays are typed."}
    for settings, read in ([], 2), (["reranker.stop_early=false"], 3):
        answer = course_of(files, settings=settings).ask("When is the exam?", explain=True)
        assert step(answer, "rerank")["read"] == read


def test_a_text_that_stands_twice_is_read_once(course_of, monkeypatch):
    read, score = [], OnnxPairScorer.score
    monkeypatch.setattr(OnnxPairScorer, "score", lambda model, pairs: read.extend(pairs) or score(model, pairs))
    files = dict.fromkeys(["notes.md", "slides.md", "handout.md"], "The exam is on Monday.")
    ranked = course_of(files, settings=["reranker.stop_early=false"]).ask("When is the exam?", explain=True)["ranked"]
    assert len(read) == 1
    assert [passage["scores"]["rerank"] > 0.9 for passage in ranked] == [True] * 3


def test_a_plugins_reranker_gets_all_its_candidates_in_one_call(course_of):
    calls = []

    class Counting(Reranker):
        name = "counting"

        def rerank(self, request):
            calls.append(len(request.candidates))
            return [0.9] * len(request.candidates)

    class Plugin:
        @hookimpl
        def register_rerankers(self):
            return [Counting]

    files = {"exam.md": "The exam is on Monday.", "lab.md": "Labs need goggles.", "essay.md": "Essays are typed."}
    course_of(files, settings=["reranker=counting"], plugins=[Plugin()]).ask("When is the exam?")
    assert calls == [3]


def test_a_broad_question_takes_more_rounds_and_sufficiency_rises(cs101):
    answer = cs101.ask(BROAD, explain=True)
    sufficiencies = [round["sufficiency"] for round in step(answer, "context")["rounds"]]
    assert len(sufficiencies) == answer["iterations"] > 1
    assert sufficiencies == sorted(sufficiencies)
    assert max(sufficiencies[:-1]) < 0.7 <= sufficiencies[-1]


def test_the_token_budget_holds(cs101_with):
    answer = cs101_with("context.most_tokens=80", "verdict.caveat=0").ask(BROAD)
    assert 0 < sum(len(excerpt["text"]) for excerpt in answer["context"]) <= 80 * 4


def test_a_fixed_context_is_six_whole_passages(cs101_with):
    answer = cs101_with("context.adaptive=false").ask("What is the late policy?", explain=True)
    assert [excerpt["text"] for excerpt in answer["context"]] == [passage["text"] for passage in answer["ranked"]]
    assert answer["k"] == 6


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ([], ("answered", "high", "low", False)),
        (["verdict.answer=1"], ("caveat", "medium", "medium", True)),
        (["verdict.answer=1", "verdict.caveat=1"], ("refused", "low", "high", True)),
    ],
)
def test_the_three_verdicts(course_of, settings, verdict):
    answer = course_of({"exam.md": "The exam is on Monday."}, settings=settings).ask("When is the exam?")
    assert (answer["status"], answer["level"], answer["risk"], bool(answer["note"])) == verdict
    assert (bool(answer["citations"]), bool(answer["related"])) == (verdict[0] != "refused", verdict[0] == "refused")


def test_a_question_that_only_looks_answerable_is_doubted(course_of):
    course = course_of({"note.md": "The printing press was introduced to England by William Caxton in 1476."})
    plain = course.ask("Who introduced the printing press to England?")
    assert plain["status"] == "answered"
    assert course.ask("When was the printing press banned in England?")["confidence"] < plain["confidence"] - 0.05
