from plugins.matchers.learned import LearnedMatcher
from ragcore import Matcher, hookimpl


@hookimpl
def register_matchers() -> list[type[Matcher]]:
    return [LearnedMatcher]
