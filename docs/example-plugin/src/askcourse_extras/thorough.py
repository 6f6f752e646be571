from pydantic import Field

from ragcore import Action, Options, Route, Router, RouteRequest


class ThoroughOptions(Options):
    limit: int = Field(30, ge=1, le=200, description="Candidates for each question.")
    cache_hours: float = Field(1, ge=0, le=8760, description="How long an answer is cached.")


class ThoroughRouter(Router):
    """Gives every question the same wide search, however clear it looks."""

    name = "thorough"
    Options = ThoroughOptions

    def route(self, request: RouteRequest) -> Route:
        if request.cached:
            return Route(Action.USE_CACHE, "This question was answered a short while ago.")
        return Route(
            Action.AGGRESSIVE,
            "This course gives every question the widest search.",
            limit=self.options.limit,
            expand=request.may_expand,
            cache_hours=self.options.cache_hours,
        )
