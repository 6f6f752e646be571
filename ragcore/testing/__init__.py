"""Contract tests for plugin authors. They need no model, no database and no Django.

class TestMine(RerankerContract):
    component = MyReranker
"""

from ragcore.testing.answering import (
    EvidenceScorerContract,
    GeneratorContract,
    QueryScorerContract,
    RankerContract,
    RerankerContract,
    RouterContract,
)
from ragcore.testing.indexing import EmbedderContract, RetrieverContract
from ragcore.testing.matching import MatcherContract
from ragcore.testing.parsing import ParserContract
from ragcore.testing.syncing import SourceContract

__all__ = [
    "EmbedderContract",
    "EvidenceScorerContract",
    "GeneratorContract",
    "MatcherContract",
    "ParserContract",
    "QueryScorerContract",
    "RankerContract",
    "RerankerContract",
    "RetrieverContract",
    "RouterContract",
    "SourceContract",
]
