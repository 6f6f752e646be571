"""A course's figures for any stretch of time, all worked out from its recorded outcomes."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Count, QuerySet, Sum

from courses.models import Course, RoutingOutcome
from courses.models.routing_outcome import OPERATIONS
from ragcore import Action, InvalidInput
from ragcore.answer import Status

_GROUPS = ("action", "status", "cache_hit", "from_staff", "label")
_SUMMED = (
    *("total_ms", "k", "rating", "input_tokens", "output_tokens", "usd", "context_tokens", "fixed_tokens", "saved_usd"),
    *(f"{operation}_{unit}" for operation in OPERATIONS for unit in ("tokens", "usd")),
)
Group = Mapping[str, Any]


def students_outcomes(
    course: Course, start: datetime | None = None, end: datetime | None = None
) -> QuerySet[RoutingOutcome]:
    """From `start` up to, but not including, `end`. Staff's trials are left out."""
    if start and end and end < start:
        raise InvalidInput("The end of the time range is before its start.")
    bounds = {"created_at__gte": start, "created_at__lt": end}
    return course.outcomes.filter(trial=False, **{name: moment for name, moment in bounds.items() if moment})


def metrics(course: Course, start: datetime | None = None, end: datetime | None = None) -> dict[str, Any]:
    """A mean or a share of nothing is None."""
    outcomes = students_outcomes(course, start, end)
    sums = {f"sum_{column}": Sum(column) for column in _SUMMED}
    groups = list(outcomes.values(*_GROUPS).annotate(sum_rows=Count("pk"), sum_rated=Count("rating"), **sums))
    everything = _totals(groups)
    hits = _totals(group for group in groups if group["cache_hit"])
    searched = [group for group in groups if not group["cache_hit"] and not group["from_staff"]]
    worked_out = _totals(searched)
    given = _totals(group for group in searched if group["status"] != Status.REFUSED)
    labels = _counts(groups, "label", [*RoutingOutcome.Label.values, ""])
    decisions, right = everything["rows"], labels[RoutingOutcome.Label.RIGHT]
    return {
        "decisions": decisions,
        "right": right,
        "wrong": decisions - right - labels[""],
        "unlabelled": labels[""],
        "accuracy": _ratio(right, decisions - labels[""]),
        "mean_rating": _ratio(everything["rating"], everything["rated"]),
        "cache_hit_rate": _ratio(hits["rows"], decisions),
        "from_staff": _totals(group for group in groups if group["from_staff"])["rows"],
        "by_action": _counts(groups, "action", Action),
        "by_status": _counts(groups, "status", Status),
        "time_ms": _times(outcomes),
        "mean_k": _ratio(given["k"], given["rows"]),
        "cost": _cost(everything),
        "savings": {"cache": _cache_savings(hits, worked_out), "adaptive_k": _adaptive_savings(given)},
    }


def _totals(groups: Iterable[Group]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for group in groups:
        totals.update({key.removeprefix("sum_"): value or 0 for key, value in group.items() if key not in _GROUPS})
    return totals


def _counts(groups: list[Group], column: str, known: Iterable[str]) -> dict[str, int]:
    values = dict.fromkeys([*map(str, known), *(group[column] for group in groups)])
    return {value: sum(group["sum_rows"] for group in groups if group[column] == value) for value in values}


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _times(outcomes: QuerySet[RoutingOutcome]) -> dict[str, float | None]:
    times = np.fromiter(outcomes.values_list("total_ms", flat=True), dtype=float)
    if not times.size:
        return dict.fromkeys(("mean", "p50", "p95"))
    figures = {"mean": times.mean(), "p50": np.percentile(times, 50), "p95": np.percentile(times, 95)}
    return {name: round(float(value), 1) for name, value in figures.items()}


def _cost(totals: Counter[str]) -> dict[str, Any]:
    return {
        "input_tokens": totals["input_tokens"],
        "output_tokens": totals["output_tokens"],
        "usd": round(float(totals["usd"]), 6),
        "by_operation": {
            operation: {"tokens": totals[f"{operation}_tokens"], "usd": round(float(totals[f"{operation}_usd"]), 6)}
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
