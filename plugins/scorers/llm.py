"""Evidence confidence as the course's language model judges it."""

import re
from collections.abc import Sequence

from plugins.generators.prompting import DATA_ONLY, fitting, quoted, without_instructions
from ragcore import (
    ConfigurationError,
    EvidenceConfidence,
    EvidenceRequest,
    EvidenceScorer,
    Excerpt,
    LimitReached,
    Prompt,
    Unavailable,
)

MOST_TOKENS = 40
INSTRUCTIONS = (
    "Judge a student's question against passages of the course. Score each from 0 to 10. clarity: the question is "
    "clear. relevance: the passages are on its subject. answerable: the passages alone state its answer. "
    f'{DATA_ONLY} Reply with JSON alone: {{"clarity": N, "relevance": N, "answerable": N}}'
)
WEIGHTS = {"clarity": 0.1, "relevance": 0.2, "answerable": 0.7}


class LlmScorer(EvidenceScorer):
    name = "llm"

    def score(self, request: EvidenceRequest) -> EvidenceConfidence:
        if (model := request.model) is None:
            raise ConfigurationError("The course has no language model. Choose one with llm.provider=NAME.")

        def prompt(context: Sequence[Excerpt]) -> Prompt:
            return Prompt(INSTRUCTIONS, quoted(request.query.text, context), MOST_TOKENS)

        try:
            reply = model.complete(prompt(fitting(model, without_instructions(request.context), prompt)))
        except LimitReached:  # the course goes on as it would with no model
            return self.setup.component("evidence_scorer", "learned").score(request)
        scores = {name: _score(name, reply) for name in WEIGHTS}
        # A clear question on the right subject is still no answer.
        return EvidenceConfidence(min(sum(WEIGHTS[n] * scores[n] for n in WEIGHTS), scores["answerable"]), scores)


def _score(name: str, reply: str) -> float:
    """Models wrap their JSON in prose and fences, so each number is looked for by its name."""
    found = re.search(rf"{name}[\"'*\s]*[:=][\"'*\s]*(\d+(?:\.\d+)?)", reply, re.I)
    if found is None or float(found[1]) > 10:
        raise Unavailable(f"The language model gave no {name} from 0 to 10.")
    return float(found[1]) / 10
