"""A matcher says whether the answer to an earlier question serves a new one."""

from pydantic import Field

from ragcore import Matcher, MatchRequest, Options, terms


class StarterOptions(Options):
    chance: float = Field(0.9, ge=0, le=1, description="For a question that has the same terms.")


class StarterMatcher(Matcher):
    """Matches questions whose terms are the same, and in the same order."""

    name = "starter"
    Options = StarterOptions

    def match(self, request: MatchRequest) -> list[float]:
        # The built-in chances are self.setup.component("matcher", "learned").match(request).
        asked, language = terms(request.question, self.setup.language), self.setup.language
        return [self.options.chance * (terms(known.question, language) == asked) for known in request.known]
