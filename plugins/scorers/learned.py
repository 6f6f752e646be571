"""Evidence confidence from a small logistic model. `python -m training` fits its weights."""

import functools
import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

import ragcore
from plugins.fitted import COURSE_MODEL, GENERAL, MULTILINGUAL, Features, fitted_weights, weighted
from plugins.inference import AUTOMATIC
from ragcore import EvidenceConfidence, EvidenceRequest, EvidenceScorer, logit, numbering_match, sigmoid

NO_READER = "There is no reader model any more: the reranker does its work."
_ASKS_WHEN = re.compile(r"^\W*when (is|are|will|was|were|did)\b|\bwhat (time|date|day|year)s?\b", re.I)
_A_TIME = re.compile(
    r"(?<!room )\b\d|"
    r"\b(\w*days?|\w*week\w*|month|year|century|term|semester|noon|morning|\w*night|when|after|before)\b",
    re.I,
)


class LearnedScorer(EvidenceScorer):
    """The chance that the answer is right, from how well the best passage answers."""

    name = "learned"

    class Options(ragcore.Options):
        model: str = Field(AUTOMATIC, description="The reader's label.", deprecated=NO_READER)
        reader: Literal["when-in-doubt", "always", "never"] = Field(
            "when-in-doubt", description="When a reader checks the answer.", deprecated=NO_READER
        )

    @functools.cached_property
    def _weights(self) -> Mapping[str, Any]:
        return fitted_weights(self.setup)

    def fitted_to(self) -> Mapping[str, str]:
        return self._weights["fitted to"][COURSE_MODEL if self.setup.language == "en" else MULTILINGUAL]

    def score(self, request: EvidenceRequest) -> EvidenceConfidence:
        kind = GENERAL if self.setup.language == "en" else MULTILINGUAL
        kind = COURSE_MODEL if any(candidate.chances for candidate in request.ranked) else kind
        signals = features(request)
        return EvidenceConfidence(sigmoid(weighted(self._weights["confidence"][kind], signals)), signals)


def features(request: EvidenceRequest) -> Features:
    """Of the best passage alone, so that neither a large course nor others that say the same can count against it."""
    best = request.ranked[0]
    number = numbering_match(request.query.text, best.passage.search_text)
    return {
        "rerank": logit(best.rerank or 0.0),
        "closest": best.closest,
        "similarity": best.similarity,  # beside `closest`, it tells a passage on the subject from one that answers
        "coverage": best.coverage,
        "no time": bool(_ASKS_WHEN.search(request.query.text)) and not _A_TIME.search(request.context[0].text),
        "another number": number < 0 and best.preference_match <= 0,
    }
