"""A course whose component is uninstalled, raises or returns nonsense falls back, and its staff learn why."""

import math

import numpy as np
import pytest

from courses.services.ask import ask
from courses.services.course import plugins
from courses.storage.snapshots import open_snapshots
from ragcore import (
    Action,
    EvidenceConfidence,
    Excerpt,
    Generation,
    Hit,
    QueryConfidence,
    Quote,
    Reranked,
    Route,
    SourceFile,
    Unavailable,
)
from ragcore.errors import ParseError
from ragcore.extension.component import Kind
from ragcore.ingest.reading import read_document
from tests.ragcore.extension.starters import explode, returning, variant

FILES = {"exam.md": "The midterm exam is on 14 October in room 204.", "lab.md": "Labs meet on Tuesday afternoons."}
QUESTION = "When is the midterm exam?"


def quoting(request, text=None, excerpt=None, locator=None):
    best = request.context[0]
    return Generation("In May.", [Quote(excerpt or best, text or best.text, locator)])


NONSENSE = {
    Kind.QUERY_SCORER: [
        lambda r: 0.9,
        lambda r: QueryConfidence(math.nan),
        lambda r: QueryConfidence(9, (), {"a": ""}),
    ],
    Kind.ROUTER: [
        lambda r: "fast",
        lambda r: Route(Action.USE_CACHE, "There is no entry."),
        lambda r: Route(Action.STANDARD, "No candidates.", limit=0),
        lambda r: Route(Action.STANDARD, object(), limit=10),
    ],
    Kind.RETRIEVER: [lambda r: None, lambda r: [Hit(99, 1.0)], lambda r: [Hit(-1, 1.0)], lambda r: [Hit(0, math.inf)]],
    Kind.RANKER: [lambda r: None, lambda r: [], lambda r: [math.nan] * len(r.candidates)],
    Kind.RERANKER: [
        lambda r: [0.6, -3][-len(r.candidates) :],
        lambda r: [],
        lambda r: ["high"] * len(r.candidates),
        lambda r: [Reranked(0.9, [1.0] * 50)] * len(r.candidates),
    ],
    Kind.EVIDENCE_SCORER: [lambda r: None, lambda r: EvidenceConfidence(87), lambda r: EvidenceConfidence(math.nan)],
    Kind.GENERATOR: [
        lambda r: "In May.",
        lambda r: Generation("In May.", []),
        lambda r: quoting(r, text="It is in May."),
        lambda r: quoting(r, locator="page 2"),
        lambda r: quoting(r, excerpt=Excerpt(r.context[0].candidate, {})),
    ],
}


def faults_of(kind):
    """Each faulty component, or None for an uninstalled one, with what staff should be told."""
    yield returning(kind, explode), "is on fire"
    yield variant(kind, warm_up=explode), "is on fire"
    for result in NONSENSE[kind]:
        yield returning(kind, result), ""
    yield None, "not installed"


def answers_with_each_fault(site, make_course, kind, chosen="mine"):
    site.install(kind, variant(kind))
    course = make_course(FILES, configure=[f"{kind}={chosen}"])
    for component, why in faults_of(kind):
        site.uninstall()
        plugins.dismiss_failures(course)
        if component:
            site.install(kind, component)
        open_snapshots.clear()  # as after a restart
        try:
            yield ask(course.code, QUESTION, explain=True)
        except Unavailable as error:
            yield error
        (problem,) = plugins.problems(course)
        assert (problem.kind, problem.name, problem.package) == (kind, "mine", "askcourse-mine" if component else "")
        assert problem.why and why in problem.why
        assert not course.cache_entries.exists()


@pytest.mark.parametrize("kind", [Kind.QUERY_SCORER, Kind.ROUTER])
def test_the_standard_route_stands_in(site, make_course, kind):
    for answer in answers_with_each_fault(site, make_course, kind):
        assert (answer["degraded"], answer["route"]["action"]) == ([f"{kind}:mine"], "retrieve-standard")
        assert "14 October" in answer["answer"]


def test_the_standard_route_stands_in_for_expansion(make_course, monkeypatch):
    course = make_course(FILES)
    monkeypatch.setattr("ragcore.stages.understand.mend_spelling", lambda *arguments: explode(None))
    answer = ask(course.code, "midterm?")
    assert (answer["degraded"], answer["route"]["action"]) == (["expansion"], "retrieve-standard")


def test_the_other_retrievers_stand_in(site, make_course):
    for answer in answers_with_each_fault(site, make_course, Kind.RETRIEVER, "mine,bm25"):
        assert answer["degraded"] == ["retriever:mine"]
        assert "14 October" in answer["answer"]


def test_with_no_retriever_left_it_is_an_error_and_no_refusal(site, make_course):
    for answer in answers_with_each_fault(site, make_course, Kind.RETRIEVER):
        assert isinstance(answer, Unavailable)


@pytest.mark.parametrize("kind", [Kind.RERANKER, Kind.EVIDENCE_SCORER])
def test_passages_come_with_a_caveat_at_best(site, make_course, kind):
    for answer in answers_with_each_fault(site, make_course, kind):
        assert (answer["degraded"], answer["status"]) == ([f"{kind}:mine"], "caveat")
        assert "14 October" in answer["answer"]


def test_the_reranker_s_order_stands_in(site, make_course):
    for answer in answers_with_each_fault(site, make_course, Kind.RANKER):
        assert (answer["degraded"], answer["answer"]) == (["ranker:mine"], FILES["exam.md"])


def test_the_extractive_answer_stands_in(site, make_course):
    for answer in answers_with_each_fault(site, make_course, Kind.GENERATOR):
        assert (answer["degraded"], answer["answer"]) == (["generator:mine"], FILES["exam.md"])


@pytest.mark.parametrize("result", [None, explode, lambda r: np.full((1, 1024), math.nan), lambda r: np.ones((1, 3))])
def test_without_the_embedder_lexical_search_goes_on(site, make_course, result):
    site.install(Kind.EMBEDDER, variant(Kind.EMBEDDER))
    course = make_course(FILES, configure=["embedder=mine"])
    site.uninstall()
    if result:
        site.install(Kind.EMBEDDER, returning(Kind.EMBEDDER, result))
    answer = ask(course.code, QUESTION, explain=True)
    assert "embedder:mine" in answer["degraded"]
    assert answer["ranked"][0]["material"] == "exam.md"
    assert plugins.problems(course)[0].name == "mine"


@pytest.mark.parametrize(("result", "why"), [(explode, "is on fire"), (lambda source: "text", "malformed")])
def test_a_file_fails_with_its_parser_and_the_reason(write_files, result, why):
    source = SourceFile(write_files({"a.faq": "Q: Why?"}) / "a.faq", "a.faq")
    with pytest.raises(ParseError, match=f"The parser 'mine'.*{why}"):
        read_document(source, [returning(Kind.PARSER, result)()])


def test_an_upgraded_retriever_gets_an_index_of_its_own_making(site, make_course):
    site.install(
        Kind.RETRIEVER, variant(Kind.RETRIEVER, build=lambda self, request: None, open=lambda *arguments: None)
    )
    course = make_course(FILES, configure=["retriever=mine"])
    site.uninstall()
    site.install(Kind.RETRIEVER, variant(Kind.RETRIEVER, index_version=2))
    open_snapshots.clear()
    assert ask(course.code, QUESTION)["degraded"] == []
