"""A course's figures for any stretch of time, all worked out from its recorded outcomes."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Aggregate, Count, Q, QuerySet, Sum

from courses.models import Course, RoutingOutcome
from courses.models.routing_outcome import OPERATIONS
from ragcore import Action, InvalidInput
from ragcore.answer import Status

_SPENT = (
    *("input_tokens", "output_tokens", "usd"),
    *(f"{operation}_{unit}" for operation in OPERATIONS for unit in ("tokens", "usd")),
)
_SEARCHED = Q(cache_hit="", from_staff=False)
# Kinds of outcome, each with the columns that are summed over it. One pass does it all: grouping would sort the rows.
_KINDS: dict[str, tuple[Q, tuple[str, ...]]] = {
    "all": (Q(), _SPENT),
    "rated": (Q(rating__isnull=False), ("rating",)),
    "hits": (~Q(cache_hit=""), ("total_ms", "context_tokens", "saved_usd")),
    "searched": (_SEARCHED, ("total_ms",)),
    "given": (_SEARCHED & ~Q(status=Status.REFUSED), ("k", "context_tokens", "fixed_tokens", "saved_usd")),
    "from_staff": (Q(from_staff=True), ()),
    "unlabelled": (Q(label=""), ()),
    "right": (Q(label=RoutingOutcome.Label.RIGHT), ()),
    **{action.value: (Q(action=action), ()) for action in Action},
    **{status.value: (Q(status=status), ()) for status in Status},
}
Totals = Mapping[str, Any]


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
    totals = _totals(outcomes)
    count = {kind: figures["rows"] for kind, figures in totals.items()}
    labelled = count["all"] - count["unlabelled"]
    return {
        "decisions": count["all"],
        "right": count["right"],
        "wrong": labelled - count["right"],
        "unlabelled": count["unlabelled"],
        "accuracy": _ratio(count["right"], labelled),
        "mean_rating": _ratio(totals["rated"]["rating"], count["rated"]),
        "cache_hit_rate": _ratio(count["hits"], count["all"]),
        "from_staff": count["from_staff"],
        "by_action": {action.value: count[action] for action in Action},
        "by_status": {status.value: count[status] for status in Status},
        "time_ms": _times(outcomes),
        "mean_k": _ratio(totals["given"]["k"], count["given"]),
        "cost": _cost(totals["all"]),
        "savings": {
            "cache": _cache_savings(totals["hits"], totals["searched"]),
            "adaptive_k": _adaptive_savings(totals["given"]),
        },
    }


def _totals(outcomes: QuerySet[RoutingOutcome]) -> dict[str, Totals]:
    wanted: dict[str, Aggregate] = {}
    for kind, (condition, columns) in _KINDS.items():
        wanted[f"{kind}_rows"] = Count("pk", filter=condition or None)
        wanted |= {f"{kind}_{column}": Sum(column, filter=condition or None) for column in columns}
    found = outcomes.aggregate(**wanted)
    return {
        kind: {column: found[f"{kind}_{column}"] or 0 for column in ("rows", *columns)}
        for kind, (_, columns) in _KINDS.items()
    }


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 4) if whole else None


def _times(outcomes: QuerySet[RoutingOutcome]) -> dict[str, float | None]:
    times = np.fromiter(outcomes.values_list("total_ms", flat=True), dtype=float)
    if not times.size:
        return dict.fromkeys(("mean", "p50", "p95"))
    figures = {"mean": times.mean(), "p50": np.percentile(times, 50), "p95": np.percentile(times, 95)}
    return {name: round(float(value), 1) for name, value in figures.items()}


def _cost(totals: Totals) -> dict[str, Any]:
    return {
        "input_tokens": totals["input_tokens"],
        "output_tokens": totals["output_tokens"],
        "usd": round(float(totals["usd"]), 6),
        "by_operation": {
            operation: {"tokens": totals[f"{operation}_tokens"], "usd": round(float(totals[f"{operation}_usd"]), 6)}
            for operation in OPERATIONS
        },
    }


def _cache_savings(hits: Totals, worked_out: Totals) -> dict[str, Any]:
    """The context that hits did not have to build or send, and their time against the mean of the others."""
    usual_ms = _ratio(worked_out["total_ms"], worked_out["rows"])
    return {
        "hits": hits["rows"],
        "context_tokens": hits["context_tokens"],
        "usd": round(float(hits["saved_usd"]), 6),
        "ms": None if usual_ms is None else round(hits["rows"] * usual_ms - hits["total_ms"], 1),
    }


def _adaptive_savings(given: Totals) -> dict[str, Any]:
    """Against six whole passages, over the answers that were worked out and given."""
    saved = given["fixed_tokens"] - given["context_tokens"]
    return {
        "context_tokens": saved,
        "share": _ratio(saved, given["fixed_tokens"]),
        "usd": round(float(given["saved_usd"]), 6),
    }
