"""Asks the router how much work a question deserves."""

from ragcore.errors import PluginFault
from ragcore.extension.checks import checked_number
from ragcore.extension.component import Kind
from ragcore.extension.contracts import RouteRequest
from ragcore.run import Run
from ragcore.stages.score_query import UNSCORED
from ragcore.values.query import STANDARD_ROUTE, Action, QueryConfidence, Route

MOST_CANDIDATES = 1000
MOST_CACHE_HOURS = 24 * 365


def choose_route(run: Run, question: str, confidence: QueryConfidence, *, cached: bool) -> Route:
    if confidence is UNSCORED or "expansion" in run.trace.degraded:
        return STANDARD_ROUTE
    with run.guarded("route", Kind.ROUTER) as details:
        level = run.options.query.level(confidence.score)
        request = RouteRequest(confidence, level, cached, run.options.expansion.enabled, question)
        route = run.components.get(Kind.ROUTER).route(request)
        _check(route, cached)
        if route.escalation is not None:
            _check(route.escalation, cached=False)
        details.update(action=route.action, level=level, limit=route.limit)
        return route
    return STANDARD_ROUTE


def _check(route: object, cached: bool) -> None:
    if not isinstance(route, Route) or route.action not in list(Action) or not isinstance(route.limit, int):
        raise PluginFault(f"it returned {route!r:.60}, where a Route is promised")
    if not isinstance(route.reason, str):
        raise PluginFault("it returned a route whose reason is not text")
    if route.action != Action.USE_CACHE:
        checked_number(route.limit, "the limit", 1, MOST_CANDIDATES)
        checked_number(route.cache_hours, "the cache life", 0, MOST_CACHE_HOURS)
    elif not cached:
        raise PluginFault("it chose the cache, which holds no answer")
