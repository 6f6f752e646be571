"""The signals that the learned scorer weighs. Each is scaled to lie around -1 to 1."""

import math
import re

from ragcore import EvidenceRequest, Excerpt, Sentence, SentenceForm, logit, terms

WINDOW_CHARACTERS = 800
PLAUSIBLE = 0.27  # a reranker score
REPEATED = 0.6  # of the shorter passage's terms
_YES_OR_NO = re.compile(
    r"(^|[,.?] )\W*(is|are|am|was|were|do|does|did|can|could|will|would|should|may|has|have)\b", re.I
)
_QUESTION_WORD = re.compile(r"\b(what|when|where|which|who|whom|whose|why|how)\b", re.I)
_WANTS_AN_ACCOUNT = re.compile(
    r"__|\b(polic(y|ies)|how (do|does|is|are|can|will|would|should|to)|what (happens|if|should|will happen))\b", re.I
)
_NUMBER = r"(?<![a-z\d])\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|\w+teen|\w+ty|half|twice|no|none)\b"
_TIME = r"\b(\w*days?|\w*week\w*|month|year|century|term|semester|noon|morning|\w*night|when|after|before)\b"
_ANSWER_TYPES = [
    (re.compile(asks, re.I), re.compile(gives, re.I))
    for asks, gives in {
        r"^\W*when (is|are|will|was|were|did)\b|\bwhat (time|date|day|year)s?\b": rf"(?<!room )\b\d|{_TIME}",
        r"\bhow (many|much|long)\b|\bwhat percent": _NUMBER,
    }.items()
]


def _asks_for_a_span(question: str) -> bool:
    """Whether a few words of the text could answer it, as they cannot "Is there a lab?" or "Describe meiosis."."""
    word, yes_or_no = _QUESTION_WORD.search(question), _YES_OR_NO.search(question)
    if word is None or _WANTS_AN_ACCOUNT.search(question):
        return False
    return not (yes_or_no and yes_or_no.start() < word.start())


def features(request: EvidenceRequest) -> dict[str, float]:
    query, course, best = request.query, request.course, request.ranked[0]
    # Beyond the sizes that it was fitted on, a course counts as the nearest of them.
    size = math.log(min(max(course.size, 15), 2000) / 200) / 2
    return {
        "prior": (best.prior - 12) / 4,
        "rerank": logit(best.rerank or 0.0) / 6,
        "rivals": min(_rivals(request) / 0.2, 3) * max(0.0, size + 0.4),
        "unknown": sum(weight for term, weight in query.weights.items() if not course.positions_with(term).size) / 0.4,
        "length": math.log(min(max(len(query.weights), 2), 20) / 5),
        "size": size,
        "readable": float(_suits_the_reader(request)),
    }


def _suits_the_reader(request: EvidenceRequest) -> bool:
    """It learnt to tell prose that answers from prose that only seems to, and is no judge of anything else."""
    seems_to_answer = (request.ranked[0].rerank or 0.0) >= PLAUSIBLE
    return (
        seems_to_answer
        and _likeliest(request.context[0]).form is SentenceForm.PROSE
        and _asks_for_a_span(request.query.text)
    )


def _rivals(request: EvidenceRequest) -> float:
    """The relevance that goes to other materials, which in a large course means that none treats the subject.

    A passage that says what the best one does, as slides repeat notes, is no rival.
    """
    best, language = request.ranked[0], request.course.language
    others = [found for found in request.ranked[1:6] if found.material != best.material and found.share > 0.01]
    said = set(terms(best.passage.text, language)) if others else set()
    theirs = ((found.share, set(terms(found.passage.text, language))) for found in others)
    return sum(share for share, own in theirs if len(own & said) < REPEATED * min(len(own), len(said)))


def lacks_what_is_asked(request: EvidenceRequest) -> bool:
    """Whether the question wants a time or a number, and the context has none."""
    text = " ".join(excerpt.text for excerpt in request.context)
    return any(asks.search(request.query.text) and not gives.search(text) for asks, gives in _ANSWER_TYPES)


def window(excerpt: Excerpt) -> str:
    """The likeliest sentence and the text around it. Given that sentence alone, the reader judges much worse."""
    passage, likeliest = excerpt.candidate.passage, _likeliest(excerpt)
    body = [sentence for sentence in passage.sentences if sentence.form is not SentenceForm.HEADING]
    start, end = likeliest.start, likeliest.end
    for sentence in sorted(body, key=lambda sentence: abs(sentence.start - likeliest.start)):
        if max(end, sentence.end) - min(start, sentence.start) <= WINDOW_CHARACTERS:
            start, end = min(start, sentence.start), max(end, sentence.end)
    return passage.text[start:end]


def _likeliest(excerpt: Excerpt) -> Sentence:
    return excerpt.candidate.passage.sentences[max(excerpt.weights, key=excerpt.weights.__getitem__)]
