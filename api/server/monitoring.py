"""Health, and Prometheus metrics. Under gunicorn each process counts into files, and a scrape adds them up."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from api.server.gunicorn_hooks import METRICS_FOLDER
from api.v1.problems import problem
from courses.components import registry
from courses.services.course.local_models import missing_models
from courses.services.notifications import deliveries
from courses.worker import health, jobs
from ragcore import hookimpl
from ragcore.extension.hookspecs import PROJECT
from ragcore.text.tokenizer import estimate_tokens

_OWN = CollectorRegistry()
_NAMED: dict[str, Any] = {"namespace": PROJECT, "registry": _OWN}
_TIMED = {**_NAMED, "buckets": (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30)}

REQUESTS = Counter("http_requests", "Requests, static files aside.", ["method", "route", "status"], **_NAMED)
REQUEST_SECONDS = Histogram("http_request_duration_seconds", "Time to the end of the response.", ["route"], **_TIMED)
IN_PROGRESS = Gauge("questions_in_progress", "Questions being worked on.", multiprocess_mode="livesum", **_NAMED)
SHED = Counter("questions_shed", "Questions turned away for lack of capacity.", **_NAMED)
ANSWERS = Counter("answers", "Outcomes of questions.", ["status", "action", "cache"], **_NAMED)
DEGRADED = Counter("degraded_parts", "Parts that failed, and that an answer did without.", ["part"], **_NAMED)
ANSWER_SECONDS = Histogram("answer_duration_seconds", "Time of an answer, all stages together.", **_TIMED)
STAGE_SECONDS = Histogram("stage_duration_seconds", "Time of each stage of an answer.", ["stage"], **_TIMED)
TOKENS = Counter("tokens", "Input and output of language models.", ["kind"], **_NAMED)
CONTEXT_TOKENS = Counter("context_tokens", "The context of uncached answers, estimated.", **_NAMED)
COST = Counter("cost_usd", "Paid for the answers' language models.", **_NAMED)


def count_answers() -> None:
    registry().add(sys.modules[__name__], PROJECT)


@hookimpl
def outcome_recorded(answer: Mapping[str, Any]) -> None:
    ANSWERS.labels(answer["status"], answer["route"]["action"], "hit" if answer["cached"] else "miss").inc()
    for stage, milliseconds in answer["timing_ms"].items():
        (ANSWER_SECONDS if stage == "total" else STAGE_SECONDS.labels(stage)).observe(milliseconds / 1000)
    for part in answer["degraded"]:
        DEGRADED.labels(part).inc()
    for kind in ("input", "output"):
        TOKENS.labels(kind).inc(answer["cost"][f"{kind}_tokens"])
    if not answer["cached"]:
        CONTEXT_TOKENS.inc(sum(estimate_tokens(excerpt["text"]) for excerpt in answer["context"]))
    COST.inc(answer["cost"]["usd"])


class _Backlog(Collector):
    """Read from the database at each scrape, so every node reports the same."""

    def collect(self) -> Iterator[Metric]:
        try:
            backlog, undelivered = health.backlog(), deliveries.failing().count()
        except DatabaseError:
            backlog = None
        yield _gauge("database_up", "Whether this node reaches the database.", backlog is not None)
        if backlog:
            yield _gauge("workers_alive", "Machines whose worker gives signs of life.", backlog.workers)
            yield _gauge("tasks_queued", "Background tasks that are waiting or running.", backlog.tasks)
            yield _gauge("builds_queued", "Index builds that are waiting.", backlog.queued)
            yield _gauge("builds_running", "Index builds that are running.", backlog.running)
            yield _gauge("build_wait_seconds", "Age of the oldest waiting build.", backlog.longest_wait.total_seconds())
            yield _gauge("notifications_failing", "Emails and webhooks that did not get through.", undelivered)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"{PROJECT}_{name}", meaning, value)


@require_safe
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        alive, stuck = health.worker_is_alive(), jobs.queue_is_stuck()
        missing = sorted({str(model.role) for model in missing_models()})
        undelivered = sorted(set(deliveries.failing().values_list("channel", flat=True)))
    except DatabaseError:
        return JsonResponse({"status": "unavailable", "detail": "The database cannot be used."}, status=503)
    body: dict[str, Any] = {"status": "ok", "worker": "alive" if alive else "dead"}
    troubles = []
    if not alive:
        troubles.append("No worker is running. Questions are answered, but uploads are not indexed.")
    elif stuck:
        body["queue"] = "stuck"
        troubles.append("The worker takes no jobs. Questions are answered, but uploads are not indexed. Restart it.")
    if missing:
        body["missing_models"] = missing
        troubles.append("Some models are not ready on this machine, so answers are poorer. The log has the cause.")
    if undelivered:
        body["notifications_failing"] = undelivered
        troubles.append("Some notifications do not reach the staff. The admin's home page has the cause.")
    return JsonResponse(body | {"status": "degraded", "detail": " ".join(troubles)} if troubles else body)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.ASKCOURSE_METRICS_KEY:
        return problem(404, "Metrics are off. The operator can set ASKCOURSE_METRICS_KEY.")
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(key.strip(), settings.ASKCOURSE_METRICS_KEY):
        detail = "Send the metrics key in the header 'Authorization: Bearer KEY'."
        return problem(401, detail, {"WWW-Authenticate": "Bearer"})
    counted = MultiProcessCollector(None) if METRICS_FOLDER in os.environ else _OWN
    return HttpResponse(generate_latest(counted) + generate_latest(_Backlog()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
