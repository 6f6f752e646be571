"""Spends more on a question the less clear it is."""

from dataclasses import replace

from pydantic import Field

import ragcore
from ragcore import Action, Level, Route, Router, RouteRequest

_LADDER = [Action.STANDARD, Action.EXPANDED, Action.AGGRESSIVE]
_FIRST = {Level.HIGH: Action.STANDARD, Level.MEDIUM: Action.EXPANDED, Level.LOW: Action.AGGRESSIVE}
_SEARCHES = {Action.STANDARD: "a standard", Action.EXPANDED: "a wider", Action.AGGRESSIVE: "the widest"}


class ThresholdRouter(Router):
    name = "threshold"

    class Options(ragcore.Options):
        standard: int = Field(10, ge=1, le=200, description="Candidates for a clear question.")
        expanded: int = Field(15, ge=1, le=200, description="Candidates for a fairly clear question.")
        aggressive: int = Field(20, ge=1, le=200, description="Candidates for an unclear question.")
        high_hours: float = Field(24, ge=0, le=8760, description="How long the answer to a clear question is cached.")
        medium_hours: float = Field(12, ge=0, le=8760, description="The same for a fairly clear question.")
        low_hours: float = Field(6, ge=0, le=8760, description="The same for an unclear question.")
        escalate: bool = Field(True, description="Try the next route once when the evidence is weak.")

    def route(self, request: RouteRequest) -> Route:
        if request.cached:
            return Route(Action.USE_CACHE, "This question was answered before, from the same materials.")
        action = _FIRST[request.level]
        if action is Action.EXPANDED and not request.may_expand:
            action = Action.STANDARD
        route = self._route(action, request, f"Query confidence is {request.level}, so it gets")
        later = [
            step for step in _LADDER[_LADDER.index(action) + 1 :] if request.may_expand or step is not Action.EXPANDED
        ]
        if not (later and self.options.escalate):
            return route
        return replace(route, escalation=self._route(later[0], request, "The first evidence was weak, so it gets"))

    def _route(self, action: Action, request: RouteRequest, because: str) -> Route:
        return Route(
            action,
            f"{because} {_SEARCHES[action]} search.",
            limit=getattr(self.options, action.name.lower()),
            expand=request.may_expand and action is not Action.STANDARD,
            cache_hours=getattr(self.options, f"{request.level}_hours"),
        )
