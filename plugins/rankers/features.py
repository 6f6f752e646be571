"""What the linear ranker weighs."""

import math
from collections.abc import Sequence

from plugins.fitted import Features
from ragcore import Candidate, Intent, Query, SentenceForm, coverage, logit, numbering_match, terms

SHOW_ME = (Intent.EXAMPLE, Intent.PROBLEM_SOLVING)


def search_features(query: Query, candidate: Candidate) -> Features:
    return {
        "fused": candidate.fused,
        "similarity": candidate.similarity,
        "closest": candidate.closest,
        "coverage": candidate.coverage,
        "headings": candidate.heading_coverage,
        "length": math.log(len(candidate.passage.text)),
        "kind": candidate.intent_match,
        "number": number_match(query, candidate.passage.search_text),
    }


def requests_met(query: Query, candidate: Candidate) -> int:
    """How far it is what the question asks for by name: an example, or a week or chapter."""
    if query.intent is not Intent.EXAMPLE:
        return candidate.preference_match
    has_code = any(sentence.form is SentenceForm.CODE for sentence in candidate.passage.sentences)
    return candidate.preference_match + (1 if has_code else candidate.intent_match)


def number_match(query: Query, text: str) -> int:
    return numbering_match(query.text, text) if any(map(str.isdigit, query.text)) else 0


def final_features(candidate: Candidate, log_odds: float, among: Sequence[Candidate]) -> Features:
    best = max(other.prior for other in among)
    near = (c for c in among if c.material is candidate.material and 0 < abs(c.position - candidate.position) <= 2)
    return {
        "prior": candidate.prior,
        "rerank": log_odds,
        # Where the passages around one were found too, its subject is treated there, and not just mentioned.
        "neighbours": math.log(0.2 + sum(math.exp((other.prior - best) / 3) for other in near)),
    }


def sentence_features(query: Query, candidate: Candidate, language: str) -> list[Features]:
    passage, texts = candidate.passage, candidate.passage.search_sentences
    covered = [coverage(query.weights, set(terms(text, language))) for text in texts]
    similarities = candidate.sentence_similarities or [candidate.similarity] * len(texts)
    total_focus = sum(candidate.focus)
    read = [logit(chance) for chance in candidate.chances]
    read = read or [math.log(weight / total_focus + 0.003) for weight in candidate.focus if total_focus]
    numbers = [number_match(query, text) for text in texts]
    rows: list[Features] = []
    for index, text in enumerate(texts):
        is_row = passage.sentences[index].form is SentenceForm.TABLE_ROW
        rows.append(
            {
                **({"read": read[index], "read gap": read[index] - max(read)} if read else {}),
                "similarity gap": similarities[index] - max(similarities),
                "coverage gap": covered[index] - max(covered),
                "row coverage": is_row * (covered[index] - candidate.coverage),  # rows look alike to the models
                "coverage before": covered[index - 1] if index and not is_row else 0.0,
                "number": numbers[index] or -(is_row and max(numbers) > 0),  # it is not the row that was named
                "code": query.intent in SHOW_ME and passage.sentences[index].form is SentenceForm.CODE,
                "leads in": passage.leads_in(index),
                "length": math.log(len(text) / 100),
                "place": math.log1p(index),
                "sentences": math.log(len(texts)),
            }
        )
    return rows
