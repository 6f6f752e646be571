import numpy as np
import pytest
from django.db import connection

from courses.models import IndexBuild, RetrieverIndex
from courses.pgvector import PgvectorRetriever, tables
from courses.services.ask import ask
from courses.services.course import courses
from courses.services.index import build_runner
from courses.storage.retriever_indexes import BuildLedger
from courses.storage.snapshots import snapshot_folder
from ragcore import Corpus, IndexRequest, Passage, SearchRequest, Unavailable
from ragcore.index.snapshot import Snapshot
from tests.postgres import needs_pgvector

SYLLABUS = {"syllabus.md": "The midterm is on 14 October in room 204."}
QUESTION = "When is the midterm?"


def stored_tables():
    return [name for name in connection.introspection.table_names() if name.startswith(tables.PREFIX)]


@pytest.fixture
def course(make_course):
    if connection.vendor != "postgresql":
        pytest.skip("it runs in `make test-postgresql`")
    needs_pgvector(connection.connection)
    return make_course(SYLLABUS, configure=["retriever=pgvector"])


def test_without_postgresql_the_choice_is_refused(make_course, command):
    if connection.vendor == "postgresql":
        pytest.skip("it runs on SQLite")
    make_course()
    ran = command("configure", "CS101", "retriever=pgvector")
    assert ran.status and "needs PostgreSQL" in ran.err


def test_it_answers_alone_and_never_from_a_hidden_material(course, add_files):
    add_files(course, {"draft.md": "The midterm is moved to 21 October."}, staff_only=True)
    answer = ask("CS101", QUESTION, explain=True)
    assert "14 October" in answer["answer"] and not answer["degraded"] and "21 October" not in str(answer)
    assert {step["component"] for step in answer["trace"] if step["stage"] == "retrieve"} == {"pgvector"}


@pytest.mark.parametrize("exact_below", [0, 10_000])
def test_filters_are_obeyed_exactly_and_lose_no_result(course, exact_below):
    chance = np.random.default_rng(0)
    vectors = chance.normal(size=(2001, 16)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    corpus = Corpus.of([Passage("text", ())] * len(vectors), vectors, "en")
    retriever = PgvectorRetriever(PgvectorRetriever.Options(exact_below=exact_below))
    index = retriever.open(IndexRequest(corpus, snapshot_folder(course.active_build) / "own"))
    assert index.table.name in stored_tables()

    for question in vectors[:5]:
        scores, draw = vectors @ question, chance.random(len(vectors))
        # The last but one allows only what is unlike the question, which a walk from the question never meets.
        for allowed in (draw < 2, draw < 0.5, draw < 0.05, draw < 0.002, scores < 0, draw < 0):
            hits = index.search(SearchRequest("", [], question, allowed, 15))
            best = [place for place in np.argsort(-scores) if allowed[place]][:15]
            assert [hit.position for hit in hits] == best
            assert [hit.score for hit in hits] == pytest.approx(scores[best].tolist(), abs=1e-5)


def test_only_the_active_build_keeps_a_table(course, add_files, monkeypatch, django_capture_on_commit_callbacks):
    def owners():
        return [RetrieverIndex.objects.get(id=name.split("_")[1]).build.hex for name in stored_tables()]

    add_files(course, {"trip.md": "The field trip leaves at 8 am."})
    assert owners() == [course.active_build_id.hex]

    made = tables.Table.ensure
    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr(tables.Table, "ensure", lambda table: made(table) and open("/no/such/file"))  # noqa: PTH123, SIM115
        add_files(course, {"lab.md": "The lab is on Fridays."})
    assert course.builds.first().state == IndexBuild.State.FAILED and owners() == [course.active_build_id.hex]

    courses.configure(course, ["retriever=bm25"])
    build_runner.build_now(course)
    assert owners() == []

    courses.configure(course, ["retriever=pgvector"])
    build_runner.build_now(course)
    assert len(owners()) == 1
    with django_capture_on_commit_callbacks(execute=True):
        courses.delete_course(course)
    assert owners() == []


def test_a_lost_table_is_made_again(course):
    ask("CS101", QUESTION)
    (name,) = stored_tables()
    connection.cursor().execute(f"DROP TABLE {name}")
    answer = ask("CS101", QUESTION, use_cache=False)
    assert "14 October" in answer["answer"] and not answer["degraded"] and stored_tables() == [name]


def test_a_question_that_outlasts_its_build_is_answered_and_leaves_no_table(course, add_files):
    vectors = np.eye(3, dtype=np.float32)
    corpus, build = Corpus.of([Passage("text", ())] * 3, vectors, "en"), course.active_build
    index = Snapshot(corpus, snapshot_folder(build), BuildLedger(build.pk)).searcher(PgvectorRetriever())
    add_files(course, {"trip.md": "The field trip leaves at 8 am."})
    hits = index.search(SearchRequest("", [], vectors[2], np.array([False, True, True]), 5))
    assert hits == [(2, 1.0), (1, 0.0)] and index.table.name not in stored_tables()
