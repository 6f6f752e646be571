"""Nothing stale, hidden or merely similar is ever served."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone

from courses.access import Caller
from courses.models import CacheEntry
from courses.services.ask import ask
from courses.services.course.courses import configure
from courses.services.index.build_runner import build_now
from courses.services.materials import edits
from courses.storage.cache import DatabaseCache
from courses.storage.store import DatabaseStore
from ragcore import pipeline
from ragcore.config.components import Components

FILES = {
    "syllabus.md": "# Midterm\n\nThe midterm is on 14 October.\n\n"
    "# Labs\n\nLab 2 is due on 3 March. Lab 3 is due on 17 March.\n\n"
    "# Notes\n\nHandwritten notes are allowed. Printed notes are not allowed.\n\n"
    "# Units\n\nTo convert Celsius to Fahrenheit, multiply by 1.8 and add 32.\n\n"
    "# Languages\n\nC++ is a compiled language. C# is a language for .NET.",
}
ROOM = {"room.md": "The exam is in room Z91."}
WHERE = "Which room is the exam in?"
MIDTERM = "When is the midterm?"


@pytest.fixture
def retrievals(monkeypatch):
    calls, find = [], pipeline.find
    monkeypatch.setattr(pipeline, "find", lambda *arguments: calls.append(1) or find(*arguments))
    return calls


def shown(question=WHERE, caller=None, **options):
    """Every field of the answer that could hold a material's text."""
    answer = ask("CS101", question, caller or Caller(), explain=True, **options)
    references = [*answer["citations"], *answer["context"], *answer["related"], *answer["ranked"]]
    return " ".join([answer["answer"], *(str(reference | {"url": ""}) for reference in references)])


def test_questions_that_differ_in_meaning_never_share_an_answer(make_course):
    make_course(FILES, configure=["cache.near_similarity=0"])
    pairs = [
        ("When is lab 2 due?", "When is lab 3 due?"),
        ("Which notes are allowed?", "Which notes are not allowed?"),
        ("How do I convert Celsius to Fahrenheit?", "How do I convert Fahrenheit to Celsius?"),
        ("What is C++?", "What is C#?"),
        ("When is the midterm?", "Where is the midterm?"),
        ("시험은 언제입니까?", "과제는 언제까지입니까?"),
    ]
    assert [question for pair in pairs for question in pair if ask("CS101", question)["cached"]] == []


def test_case_and_the_question_mark_do_not_matter_and_a_hit_needs_no_model_or_index(make_course, monkeypatch):
    make_course(FILES)
    first = ask("CS101", MIDTERM)
    used, get = [], Components.get
    monkeypatch.setattr(Components, "get", lambda self, kind, name="": used.append(kind) or get(self, kind, name))
    monkeypatch.delattr(DatabaseStore, "open")

    second = ask("cs101", "when is the  midterm")

    assert second["cached"] and second["route"]["action"] == "use-cache" and second["id"] != first["id"]
    assert (second["answer"], second["context"]) == (first["answer"], first["context"])
    assert used == ["router"]
    assert CacheEntry.objects.get().hits == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [(MIDTERM, "When's the midterm?"), ("On what date is Exam II held?", "On which date is Exam II held?")],
)
def test_a_rewording_is_a_near_hit(make_course, retrievals, first, second):
    course = make_course(FILES | {"exams.md": "Exam I is held on 2 February. Exam II is held on 9 April."})
    ask("CS101", first)

    assert ask("CS101", second)["cached"]
    assert len(retrievals) == 1 and course.outcomes.latest("pk").cache_hit


@pytest.mark.parametrize(
    ("thresholds", "question", "hours"),
    [((0, 0), MIDTERM, 24), ((100, 0), MIDTERM, 12), ((100, 100), MIDTERM, 6), ((0, 0), "Who won the cup final?", 6)],
)
def test_an_entry_lives_as_long_as_its_confidence_earns(make_course, retrievals, thresholds, question, hours):
    make_course(FILES, configure=[f"query.high={thresholds[0]}", f"query.low={thresholds[1]}"])
    with time_machine.travel(timezone.now(), tick=False) as clock:
        ask("CS101", question)
        clock.shift(timedelta(hours=hours, seconds=-1))
        assert ask("CS101", question)["cached"] and len(retrievals) == 1
        clock.shift(timedelta(seconds=1))
        assert not ask("CS101", question)["cached"] and len(retrievals) == 2
        assert ask("CS101", question)["cached"] and len(retrievals) == 2


def test_expired_entries_go_first_and_then_the_least_recently_used(make_course):
    make_course(FILES, configure=["cache.size=2"])
    lab, notes, units = "When is lab 2 due?", "Which notes are allowed?", "What is Celsius?"

    def kept():
        return set(CacheEntry.objects.values_list("question", flat=True))

    for question in (MIDTERM, lab, MIDTERM, notes):
        ask("CS101", question)
    assert kept() == {MIDTERM, notes}
    CacheEntry.objects.filter(question=notes).update(expires_at=timezone.now())
    ask("CS101", units)
    assert kept() == {MIDTERM, units}


def test_a_replaced_file_is_never_cited_again_even_before_the_build(make_course, add_files):
    course = make_course(FILES | ROOM)
    assert "Z91" in shown()

    add_files(course, {"room.md": "The exam is in room A12."}, build=False)

    assert "Z91" not in shown()
    assert "14 October" in shown(MIDTERM)
    build_now(course)
    assert "A12" in shown() and "Z91" not in shown()


def test_a_removed_file_is_never_cited_again_and_the_build_erases_it(make_course, home):
    course = make_course(FILES | ROOM)
    assert "Z91" in shown()

    edits.remove(course.materials.get(name="room.md"))

    assert "Z91" not in shown()
    build_now(course)
    assert not [path for path in home.glob("indexes/**/passages.json") if "Z91" in path.read_text()]
    assert course.embeddings.count() == course.active_build.passage_count


def test_an_answer_key_uploaded_again_with_no_flags_stays_staff_only(make_course, add_files):
    course = make_course(ROOM, staff_only=True, metadata={"week": 3})

    add_files(course, {"room.md": "The exam is in room Z91, upstairs."})

    assert course.materials.values_list("staff_only", "metadata").get() == (True, {"week": 3})
    assert "Z91" not in shown()


def test_what_staff_were_told_is_not_served_to_a_student(sample_course):
    question = "How many inversions does the lighthouse logbook have?"
    assert "15 inversions" in shown(question, Caller(staff=True))

    answer = ask("CS101", question)

    assert (answer["status"], answer["cached"], answer["citations"]) == ("refused", False, [])
    assert "lighthouse" not in shown(question).lower()


def test_release_and_withdrawal_take_effect_with_no_job_between(make_course, add_files):
    release = timezone.now() + timedelta(hours=1)
    add_files(make_course(FILES), ROOM, release_at=release, withdraw_at=release + timedelta(hours=1))

    assert ask("CS101", WHERE)["status"] == "refused"
    assert "Z91" in shown(caller=Caller(at=release))
    with time_machine.travel(release):
        assert "Z91" in ask("CS101", WHERE)["answer"]
    with time_machine.travel(release + timedelta(hours=1)):
        assert "Z91" not in shown()


def test_titles_filters_configuration_and_course_are_all_in_the_key(make_course):
    course = make_course(FILES)
    make_course(FILES, code="OTHER")
    ask("CS101", MIDTERM)

    assert not ask("OTHER", MIDTERM)["cached"]
    assert not ask("CS101", MIDTERM, filters={"material": "syllabus.md"})["cached"]
    course.materials.update(title="Course guide")
    assert ask("CS101", MIDTERM)["citations"][0]["title"] == "Course guide"
    configure(course, ["verdict.answer=0.99"])
    assert not ask("CS101", MIDTERM)["cached"]


def test_degraded_and_uncached_answers_leave_no_entry(make_course):
    course = make_course(FILES)
    ask("CS101", MIDTERM, use_cache=False)
    course.configuration = {"reranker": [{"name": "uninstalled", "options": {}}]}
    course.save()

    assert ask("CS101", MIDTERM)["degraded"] == ["reranker:uninstalled"]
    assert not CacheEntry.objects.exists()


def test_an_entry_in_another_format_is_a_miss(make_course):
    make_course(FILES)
    ask("CS101", MIDTERM)
    CacheEntry.objects.update(reply={"from": "another release"})

    assert [ask("CS101", MIDTERM)["cached"] for _ in range(2)] == [False, True]


def test_the_claim_of_a_caller_that_died_runs_out(make_course):
    cache = DatabaseCache(make_course().pk)

    assert [cache.claim("key", 3600), cache.claim("key", 3600), cache.get("key")] == [True, False, None]
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        assert [cache.claim("key", 3600), cache.claim("key", 3600)] == [True, False]


@pytest.mark.django_db(transaction=True)
def test_many_students_asking_one_new_question_cause_one_retrieval(make_course, retrievals):
    course, together = make_course(FILES), threading.Barrier(6)

    def student(number):
        together.wait()
        try:
            return ask("CS101", MIDTERM, Caller(user=str(number)))["answer"]
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        answers = set(pool.map(student, range(6)))

    assert (len(answers), len(retrievals), course.outcomes.count()) == (1, 1, 6)
