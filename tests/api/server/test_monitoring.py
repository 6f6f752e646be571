from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from api.server import monitoring
from courses.services.index import build_queue
from courses.worker import health
from plugins.inference import LocalModel
from tests.api.serving import askcourse, scraped

KEY = "k" * 32


def test_metrics_are_off_until_there_is_a_key_and_then_take_only_that(client, make_course, bearer, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.ASKCOURSE_METRICS_KEY = KEY
    for wrong in ({}, {"Authorization": "Bearer é"}, {"Authorization": KEY}, bearer(make_course(), manage=True)):
        assert client.get("/metrics", headers=wrong).status_code == 401
    assert scraped(client, KEY)("database_up") == 1


def test_metrics_show_the_queue_and_what_answers_cost(client, make_course, settings):
    settings.ASKCOURSE_METRICS_KEY = KEY
    before = scraped(client, KEY)
    with time_machine.travel(timezone.now() - timedelta(minutes=5)):
        build_queue.request_build(make_course())
    answer = {"status": "caveat", "route": {"action": "retrieve-standard"}, "cached": False, "degraded": ["reranker:x"]}
    cost = {"input_tokens": 300, "output_tokens": 20, "usd": 0.25}
    monitoring.outcome_recorded(
        answer | {"cost": cost, "timing_ms": {"generate": 1500, "total": 2000}, "context": [{"text": "a" * 40}]}
    )

    after = scraped(client, KEY)

    def grew(name, **labels):
        return after(name, **labels) - before(name, **labels)

    assert [grew("tokens_total", kind=kind) for kind in ("input", "output")] == [300, 20]
    assert (grew("context_tokens_total"), grew("answer_duration_seconds_sum")) == pytest.approx((10, 2))
    assert (grew("cost_usd_total"), grew("stage_duration_seconds_sum")) == pytest.approx((0.25, 1.5))
    assert grew("degraded_parts_total", part="reranker:x") == grew("builds_queued") == 1
    assert after("build_wait_seconds") >= 299 and after("workers_alive") == 0


def test_health_tells_of_a_worker_that_fell_silent_and_minds_each_node(client, home, settings):
    health.note_worker()
    settings.ASKCOURSE_HOME = home / "another node"
    health.note_worker()
    health.forget_worker()
    assert client.get("/healthz").json()["worker"] == "alive"
    with time_machine.travel(timezone.now() + health.SILENCE):
        assert client.get("/healthz").json()["worker"] == "dead"


@pytest.mark.parametrize(("is_trusted", "address"), [(True, "192.0.2.7"), (False, "127.0.0.1")])
def test_the_clients_address_is_taken_only_from_a_trusted_proxy(client, db, settings, is_trusted, address):
    settings.ASKCOURSE_TRUST_PROXY = is_trusted
    response = client.get("/healthz", headers={"X-Forwarded-For": "198.51.100.1, 192.0.2.7"})
    assert response.wsgi_request.META["REMOTE_ADDR"] == address


def test_the_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    proxied = {"ASKCOURSE_URL": "https://ask.example.edu", "ASKCOURSE_TRUST_PROXY": "true"}
    ran = askcourse(tmp_path, "check", "--deploy", "--fail-level", "WARNING", **proxied)
    assert (ran.returncode, ran.stderr) == (0, "") and "no issues" in ran.stdout


def test_health_tells_of_a_queue_that_does_not_move_and_of_missing_models(client, make_course, monkeypatch):
    def report():
        health.note_worker()
        return client.get("/healthz").json()

    build_queue.request_build(make_course({"syllabus.md": "The midterm is on 14 October."}))
    assert report() == {"status": "ok", "worker": "alive"}
    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        assert report().items() >= {"status": "degraded", "queue": "stuck"}.items()
    monkeypatch.setattr(LocalModel, "is_ready", property(lambda model: model.role != "reranker"))
    assert report().items() >= {"status": "degraded", "missing_models": ["reranker"]}.items()
