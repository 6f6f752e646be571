"""What is recorded, and the history and metrics that are worked out from it."""

import uuid
from datetime import timedelta

import pytest
from django.utils import timezone

from courses import components
from courses.access import Caller
from courses.models import OutcomeDetail, RoutingOutcome
from courses.services.ask import ask
from courses.services.course.courses import configure
from courses.services.metrics.metrics import metrics
from courses.storage import vectors
from courses.storage.store import DatabaseStore
from ragcore import Generation, Generator, InvalidInput, Quote, Usage, hookimpl
from ragcore.extension.registry import Registry

FILES = {"exam.md": "The exam is in room Z91.", "parking.md": "Students park in the north lot, behind the library."}
WHERE = "Which room is the exam in?"


class Paid(Generator):
    name = "paid"

    def generate(self, request):
        excerpt = request.context[0]
        return Generation(excerpt.text, [Quote(excerpt, excerpt.runs[0][0])], Usage(1000, 100))


class Plugin:
    def __init__(self):
        self.heard = []

    @hookimpl
    def register_generators(self):
        return [Paid]

    @hookimpl
    def outcome_recorded(self, course, answer):
        self.heard.append((course, RoutingOutcome.objects.filter(answer_id=answer["id"]).exists()))


@pytest.fixture
def plugin(monkeypatch):
    registry = Registry.discover()
    registry.add(plugin := Plugin(), "test")
    for module in ("courses.components", "courses.services.ask"):
        monkeypatch.setattr(f"{module}.registry", lambda: registry)
    return plugin


def test_an_outcome_holds_the_decision_and_outlasts_the_material(make_course):
    course = make_course(FILES)
    answer = ask("CS101", WHERE)
    course.materials.all().delete()

    outcome = RoutingOutcome.objects.get(answer_id=answer["id"])

    assert (outcome.status, outcome.action, outcome.k) == (answer["status"], answer["route"]["action"], answer["k"])
    assert outcome.confidence == pytest.approx(answer["confidence"], abs=0.001)
    assert 0 < outcome.total_ms <= answer["timing_ms"]["total"]
    assert 0 < outcome.context_tokens < outcome.fixed_tokens and outcome.reranking_tokens and not outcome.usd
    assert outcome.detail.citations[0]["material"] == "exam.md" and "Z91" in outcome.detail.citations[0]["quote"]
    assert outcome.detail.query_features and outcome.detail.evidence_features and outcome.detail.timing_ms["rerank"]


def test_paid_tokens_are_priced_once_and_a_hit_saves_them(make_course, plugin, settings):
    settings.ASKCOURSE_PRICES = {"input": 0.02, "output": 0.1}
    course = make_course(FILES)
    configure(course, ["generator=paid"])

    costs = [ask("CS101", WHERE)["cost"]["usd"] for _ in range(3)]

    figures, first = metrics(course), course.outcomes.earliest("pk")
    assert costs == [0.03, 0, 0] and plugin.heard == [("CS101", True)] * 3
    assert figures["cost"]["by_operation"]["generation"] == {"tokens": 1100, "usd": 0.03}
    assert (figures["cost"]["usd"], figures["savings"]["cache"]["usd"]) == (0.03, 0.06)
    spared = first.fixed_tokens - first.context_tokens
    assert figures["savings"]["adaptive_k"]["usd"] == pytest.approx(spared * 0.02 / 1000)


def test_history_follows_labels_and_leaves_out_trials_hidden_material_and_erased_questions(make_course):
    course = make_course(FILES)
    ask("CS101", WHERE, Caller(staff=True))
    vector = vectors.from_bytes(OutcomeDetail.objects.get().vector)

    def history(user="ana"):
        return DatabaseStore(course, components.pipeline_for(course).components, Caller(user)).similar_questions(vector)

    assert history() == []
    ask("CS101", WHERE, Caller("ana"))
    ask("CS101", "Where do students park?", Caller("ana"))
    (past,) = history()
    assert past.similarity > 0.99 and past.success > 0.5 and past.same_student and not history("ben")[0].same_student
    course.outcomes.update(label="wrong")
    assert history()[0].success == 0
    course.materials.filter(name="exam.md").update(staff_only=True)
    assert history() == []
    course.materials.update(staff_only=False)
    OutcomeDetail.objects.all().delete()
    assert history() == []


def test_metrics_are_the_arithmetic_of_the_outcomes_in_range(make_course, django_assert_num_queries):
    course, now = make_course(), timezone.now()
    usual = {"course": course, "status": "answered", "action": "retrieve-standard", "created_at": now, "rounds": 1}
    usual |= {"query_confidence": 80, "confidence": 0.9, "k": 2, "context_tokens": 100, "fixed_tokens": 500}
    for fields in [
        {"total_ms": 100, "label": "right", "rating": 5},
        {"total_ms": 200, "label": "wrong", "rating": 2, "k": 4, "context_tokens": 300},
        {"total_ms": 60, "status": "refused", "action": "retrieve-aggressive", "k": 0, "context_tokens": 0},
        {"total_ms": 10, "label": "right", "action": "use-cache", "cache_hit": "exact"},
        {"total_ms": 999, "trial": True},
        {"total_ms": 999, "created_at": now - timedelta(days=2)},
        {"total_ms": 999, "course": make_course(code="OTHER")},
    ]:
        RoutingOutcome.objects.create(answer_id=uuid.uuid4(), **usual | fields)

    with django_assert_num_queries(5):
        figures = metrics(course, start=now - timedelta(days=1))

    assert [figures[name] for name in ("decisions", "right", "wrong", "unlabelled")] == [4, 2, 1, 1]
    assert [figures[name] for name in ("accuracy", "cache_hit_rate", "mean_k", "mean_rating")] == [0.6667, 0.25, 3, 3.5]
    assert figures["by_status"] == {"answered": 3, "caveat": 0, "refused": 1}
    assert list(figures["by_action"].values()) == [1, 2, 0, 1]
    assert figures["time_ms"] == {"mean": 92.5, "p50": 80, "p95": 185}
    assert figures["savings"]["cache"] == {"hits": 1, "context_tokens": 100, "usd": 0, "ms": 110}
    assert figures["savings"]["adaptive_k"] == {"context_tokens": 600, "share": 0.6, "usd": 0}
    assert metrics(course, end=now)["decisions"] == 1


def test_metrics_of_nothing_claim_nothing(make_course):
    course, now = make_course(), timezone.now()

    figures = metrics(course)

    assert (figures["decisions"], figures["accuracy"], figures["time_ms"]["p95"]) == (0, None, None)
    with pytest.raises(InvalidInput, match="before its start"):
        metrics(course, now, now - timedelta(days=1))
