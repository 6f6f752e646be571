"""A course's figures for any stretch of time, all worked out from its recorded outcomes."""

from collections import Counter
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Avg, Count

from courses.models import Course, RoutingOutcome
from courses.models.outcomes import OPERATIONS
from courses.services.metrics.totals import students_outcomes, totals
from ragcore import Action
from ragcore.values.answer import Status


def metrics(course: Course, start: datetime | None = None, end: datetime | None = None) -> dict[str, Any]:
    """A mean or a share of nothing is None."""
    outcomes, added_up = students_outcomes(course, start, end), totals(course, start, end)
    sums = added_up.sums
    count = {kind: figures["rows"] for kind, figures in sums.items()}
    # Labels and ratings come later, so they are never stored in totals. Each has an index of its own.
    labels = Counter(dict(outcomes.filter(label__gt="").values_list("label").annotate(Count("pk"))))
    labelled, right = labels.total(), labels[RoutingOutcome.Label.RIGHT]
    rating = outcomes.filter(rating__isnull=False).aggregate(mean=Avg("rating"))["mean"]
    return {
        "decisions": count["all"],
        "right": right,
        "wrong": labelled - right,
        "unlabelled": count["all"] - labelled,
        "accuracy": _ratio(right, labelled),
        "mean_rating": rating and round(rating, 4),
        "cache_hit_rate": _ratio(count["hits"], count["all"]),
        "from_staff": count["from_staff"],
        "by_action": {action.value: count[action] for action in Action},
        "by_status": {status.value: count[status] for status in Status},
        "time_ms": _times(added_up.times_ms),
        "mean_k": _ratio(sums["given"]["k"], count["given"]),
        "cost": _cost(sums["all"]),
        "savings": {
            "cache": _cache_savings(sums["hits"], sums["searched"]),
            "adaptive_k": _adaptive_savings(sums["given"]),
        },
    }


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _times(times: np.ndarray) -> dict[str, float | None]:
    if not times.size:
        return dict.fromkeys(("mean", "p50", "p95"))
    figures = {"mean": times.mean(), "p50": np.percentile(times, 50), "p95": np.percentile(times, 95)}
    return {name: round(float(value), 1) for name, value in figures.items()}


def _cost(spent: Counter[str]) -> dict[str, Any]:
    return {
        "input_tokens": spent["input_tokens"],
        "output_tokens": spent["output_tokens"],
        "usd": round(float(spent["usd"]), 6),
        "by_operation": {
            operation: {"tokens": spent[f"{operation}_tokens"], "usd": round(float(spent[f"{operation}_usd"]), 6)}
            for operation in OPERATIONS
        },
    }


def _cache_savings(hits: Counter[str], worked_out: Counter[str]) -> dict[str, Any]:
    """The context that hits did not have to build or send, and their time against the mean of the others."""
    usual_ms = _ratio(worked_out["total_ms"], worked_out["rows"])
    return {
        "hits": hits["rows"],
        "context_tokens": hits["context_tokens"],
        "usd": round(float(hits["saved_usd"]), 6),
        "ms": None if usual_ms is None else round(hits["rows"] * usual_ms - hits["total_ms"], 1),
    }


def _adaptive_savings(given: Counter[str]) -> dict[str, Any]:
    """Against six whole passages, over the answers that were worked out and given."""
    saved = given["fixed_tokens"] - given["context_tokens"]
    return {
        "context_tokens": saved,
        "share": _ratio(saved, given["fixed_tokens"]),
        "usd": round(float(given["saved_usd"]), 6),
    }
