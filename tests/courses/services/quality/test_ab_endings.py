"""An A/B test ends when it fails or stops meaning anything, and says so."""

import pytest

import ragcore
from courses import components
from courses.access import Caller
from courses.models import Evaluation
from courses.services.ask import ask, ask_stream
from courses.services.course import courses
from courses.services.quality import ab_tests, proposals
from ragcore.extension.registry import Registry
from tests.courses.admin.pages import form_values, page, words

QUESTION = "Which room is the botany exam in?"
STRICTER = {"verdict": {"answer": 0.95}}


class Offline(ragcore.Retriever):
    name = "offline"

    def open(self, request):
        raise ConnectionError("no route to the index")


class Jammed(ragcore.Reranker):
    name = "jammed"

    def rerank(self, request):
        raise RuntimeError("jammed")


class Plugin:
    @ragcore.hookimpl
    def register_retrievers(self):
        return [Offline]

    @ragcore.hookimpl
    def register_rerankers(self):
        return [Jammed]


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    registry = Registry.discover()
    registry.add(Plugin(), "test")
    for module in ("courses.components", "courses.services.course.plugins"):
        monkeypatch.setattr(f"{module}.registry", lambda: registry)


def started(course, *settings):
    return ab_tests.start(course, proposals.from_settings(course, settings))


def streamed(*question):
    return list(ask_stream(*question))[-1][1]


@pytest.mark.parametrize("asking", [ask, streamed])
def test_an_arm_that_cannot_answer_stops_the_test_and_costs_no_student_an_answer(course, staff_client, asking):
    started(course, "retriever=offline")

    answers = [asking("CS101", QUESTION, Caller(user=str(student))) for student in range(25)]

    assert {(answer["status"], *answer["degraded"]) for answer in answers} == {("answered",)}
    assert ab_tests.running(course) is None
    client = staff_client(course)
    assert "1 A/B test has failed" in words(client.get("/admin/"))
    assert "The A/B test stopped itself" in words(client.get(page("dashboard", course)))
    shown = words(client.get(page("split_test", course)))
    assert "The retriever offline failed" in shown and "no route to the index" in shown and "was kept" not in shown


@pytest.mark.parametrize(
    ("own", "tried", "stops"), [([], "reranker=jammed", True), (["reranker=jammed"], "cache.size=5", False)]
)
def test_a_part_that_keeps_failing_stops_the_test_if_it_is_bs_alone(course, own, tried, stops):
    courses.configure(course, own)
    test = started(course, tried)

    for student in range(50):
        ask("CS101", QUESTION, Caller(user=str(student)), use_cache=False)

    test.refresh_from_db()
    assert (test.failed, course.outcomes.filter(arm="b").count() == ab_tests.FAULTS_IN_A_ROW) == (stops, stops)


def test_an_error_that_both_arms_have_is_not_blamed_on_b(course):
    courses.configure(course, ["retriever=offline"])
    started(course, "cache.size=5")
    for student in range(12):
        with pytest.raises(ragcore.Unavailable):
            ask("CS101", QUESTION, Caller(user=str(student)))
    assert ab_tests.running(course)


def test_settings_shows_the_test_and_changing_what_it_tries_ends_it(course, staff_client):
    client, address = staff_client(course), page("settings", course)
    test = ab_tests.start(course, STRICTER)

    def save(changes):
        values = form_values(client.get(address), "verdict.answer")
        return words(client.post(address, values | changes, follow=True))

    assert "Answer plainly from (When to answer): from 0.8 to 0.95" in save({"cache.size": 5})
    assert "That has ended the A/B test" in save({"verdict.answer": 0.9})

    late = client.post(page("split_test", course), {"action": "end", "run": test.pk}, follow=True)
    assert "A setting that it tested was changed" in words(late, "messagelist")


def test_keep_a_is_not_offered_once_everyone_has_been_given_b(course, staff_client):
    client, run = staff_client(course), Evaluation.objects.create(course=course, changes=STRICTER)
    for action in ("live", "adopt"):
        client.post(page("evaluation", course), {"action": action, "run": run.pk})

    shown = words(client.get(page("split_test", course)))

    assert "B was kept" in shown and "keep A" not in shown
    again = client.post(page("evaluation", course), {"action": "live", "run": run.pk}, follow=True)
    assert "has these settings already" in words(again)


def test_going_back_to_the_usual_values_holds_for_every_student(course, staff_client, command):
    client = staff_client(course)
    for reset in (
        lambda: client.post(page("settings", course), {"reset": "all"}),
        lambda: command("configure", "CS101", "--reset"),
    ):
        ab_tests.start(course, STRICTER)
        reset()
        assert ab_tests.running(course) is None
    assert components.configuration_of(courses.find_course("CS101")).stages.verdict.answer == 0.8
