"""The signals that the learned scorer weighs. Each is scaled to lie around -1 to 1."""

import math
import re

from ragcore import EvidenceRequest, Excerpt, logit, standing_alone, terms

WINDOW_CHARACTERS = 320
_YES_OR_NO = re.compile(
    r"(^|[,.?] )\W*(is|are|am|was|were|do|does|did|can|could|will|would|should|may|has|have)\b", re.I
)
_QUESTION_WORD = re.compile(r"\b(what|when|where|which|who|whom|whose|why|how)\b", re.I)


def asks_for_a_span(question: str) -> bool:
    """Whether a few words of the text could answer it, as they cannot "Is there a lab?" or "Describe meiosis."."""
    word, yes_or_no = _QUESTION_WORD.search(question), _YES_OR_NO.search(question)
    return word is not None and "__" not in question and not (yes_or_no and yes_or_no.start() < word.start())


def features(request: EvidenceRequest) -> dict[str, float]:
    query, course, best = request.query, request.course, request.ranked[0]
    present = set(terms(best.passage.search_text, course.language))
    return {
        "prior": (best.prior - 12) / 4,
        "rerank": logit(best.rerank or 0.0) / 6,
        "similarity": (best.closest - 0.5) / 0.2,
        "agreement": (sum(found.share for found in request.ranked if found.material == best.material) - 0.8) / 0.2,
        "missing": math.log1p(sum(term not in present for term in query.weights)) - 1,
        "unknown": sum(weight for term, weight in query.weights.items() if not course.positions_with(term).size) / 0.4,
        # Beyond the sizes that it was fitted on, a course counts as the nearest of them.
        "size": math.log(min(max(course.size, 15), 2000) / 200) / 2,
        "span": float(asks_for_a_span(query.text)),
    }


def window(excerpt: Excerpt) -> str:
    """The likeliest sentences of the excerpt, as many as are quick to read."""
    passage, taken = excerpt.candidate.passage, set[int]()
    for index in sorted(excerpt.weights, key=excerpt.weights.__getitem__, reverse=True):
        wider = taken | standing_alone(passage, [index])
        if taken and sum(len(passage.sentence_text(place)) for place in wider) > WINDOW_CHARACTERS:
            break
        taken = wider
    return " ".join(text for text, _ in passage.runs(taken))
