"""Which sentences of a passage hold the answer. The weights are fitted as those of ragcore.relevance are."""

import math

from ragcore.candidates import Candidate
from ragcore.coherence import leads_in
from ragcore.course_view import coverage
from ragcore.query import Query
from ragcore.relevance import softmax
from ragcore.tokenizer import terms


def sentence_weights(query: Query, candidate: Candidate, language: str) -> list[float]:
    """They sum to 1."""
    passage, scores, covered_before = candidate.passage, [], 0.0
    total_focus = sum(candidate.focus)
    for index in range(len(passage.sentences)):
        text = passage.sentence_text(index)
        covered = coverage(query.weights, set(terms(text, language)))
        similarity = candidate.sentence_similarities[index] if candidate.sentence_similarities else 0.0
        if total_focus:
            # Attention falls off along a passage and gathers on long sentences, whatever they say.
            focus = math.log(candidate.focus[index] / total_focus + 0.003)
            score = 2.2 * focus - 0.7 * math.log(len(text)) + 0.4 * math.log1p(index) + 3 * similarity + 2.3 * covered
        else:
            score = 0.5 * math.log(len(text)) + 8 * similarity + 4.3 * covered
        scores.append(score + covered_before - 3.5 * leads_in(passage, index))
        covered_before = covered
    return softmax(scores)
