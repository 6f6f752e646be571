from plugins.rankers.linear import LinearRanker
from ragcore import Ranker, hookimpl


@hookimpl
def register_rankers() -> list[type[Ranker]]:
    return [LinearRanker]
