"""Evidence confidence from a fitted model."""

from plugins.scorers.signals import SignalsScorer


class LearnedScorer(SignalsScorer):
    name = "learned"
