"""Which sentences of a passage hold the answer. The weights are fitted as those of ragcore.relevance are."""

import math
import re

from ragcore.index.course_view import coverage
from ragcore.relevance import softmax
from ragcore.text.english.coherence import leads_in
from ragcore.text.english.numbering import numbering_match
from ragcore.text.tokenizer import terms
from ragcore.values.candidates import Candidate
from ragcore.values.passages import SentenceForm
from ragcore.values.query import Query

EXPLAINING = 0.5
_ASKS_TO_EXPLAIN = re.compile(r"\bhow (do|does|is|are|can|will|would|should|to)\b|\b(explain|describe|steps)\b", re.I)


def sentence_weights(query: Query, candidate: Candidate, language: str) -> list[float]:
    """They sum to 1."""
    passage, scores, covered_before = candidate.passage, [], 0.0
    total_focus = sum(candidate.focus)
    for index, text in enumerate(passage.search_sentences):
        covered = coverage(query.weights, set(terms(text, language)))
        similarity = candidate.sentence_similarities[index] if candidate.sentence_similarities else 0.0
        if total_focus:
            # Attention falls off along a passage and gathers on long sentences, whatever they say.
            focus = math.log(candidate.focus[index] / total_focus + 0.003)
            score = 2.2 * focus - 0.7 * math.log(len(text)) + 0.4 * math.log1p(index) + 3 * similarity + 2.3 * covered
        else:
            score = 0.5 * math.log(len(text)) + 8 * similarity + 4.3 * covered
        if passage.sentences[index].form is SentenceForm.TABLE_ROW:
            score += 4 * (covered - candidate.coverage)  # rows look alike to the models, so their words count for more
        else:
            score += covered_before
        scores.append(score + 3 * numbering_match(query.text, text) - 3.5 * leads_in(passage, index))
        covered_before = covered
    # An explanation runs over several sentences, of which only the first may name its subject.
    sharpness = EXPLAINING if _ASKS_TO_EXPLAIN.search(query.text) else 1
    return softmax([sharpness * score for score in scores])
