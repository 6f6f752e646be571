"""A router decides how much work a question gets."""

from pydantic import Field

from ragcore import Action, Level, Options, Route, Router, RouteRequest


class StarterOptions(Options):
    limit: int = Field(10, ge=1, le=100, description="Candidates for a clear question.")


class StarterRouter(Router):
    """Searches twice as widely for a question that is not clear."""

    name = "starter"
    Options = StarterOptions

    def route(self, request: RouteRequest) -> Route:
        if request.cached:
            return Route(Action.USE_CACHE, "This question was answered before.")
        if request.level is Level.HIGH:
            return Route(Action.STANDARD, "The question is clear.", limit=self.options.limit)
        return Route(
            Action.AGGRESSIVE, "The question is not clear.", limit=2 * self.options.limit, expand=request.may_expand
        )
