from plugins.scorers.heuristic import HeuristicScorer
from plugins.scorers.learned import LearnedScorer
from plugins.scorers.llm import LlmScorer
from plugins.scorers.signals import SignalsScorer
from ragcore import EvidenceScorer, QueryScorer, hookimpl


@hookimpl
def register_query_scorers() -> list[type[QueryScorer]]:
    return [HeuristicScorer]


@hookimpl
def register_evidence_scorers() -> list[type[EvidenceScorer]]:
    return [LearnedScorer, SignalsScorer, LlmScorer]
