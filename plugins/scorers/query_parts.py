"""The three parts of query confidence. Each has a score of about 0 to 100, its features, and reasons in plain words."""

import re
import statistics
from collections.abc import Mapping, Sequence

import numpy as np

from ragcore import PastQuestion, QueryConfidence, ScoreRequest, estimate_tokens, terms, words

_PRONOUNS = frozenset(["it", "its", "that", "this", "these", "those", "they", "them", "there", "one"])
_VAGUE = frozenset(["thing", "things", "stuff", "something", "anything", "everything", "whatever", "somehow", "etc"])
_QUESTION_WORDS = frozenset(["what", "when", "where", "which", "who", "whom", "whose", "why", "how"])
_AUXILIARY = re.compile("is|are|was|were|do|does|did|can|could|will|would|should|may|must|has|have")
_COMMANDS = frozenset(["explain", "describe", "define", "list", "compare", "show", "give", "name"])
_THIS_COURSE = re.compile(r"\bthis (course|class|semester|term|week)\b|\b(is|are|will) there\b", re.I)
_TECHNICAL_FORM = re.compile(r"\b[OΘΩ]\(|\w\(\)|\w\+\+|\w#|\b[a-z]+_[a-z]+\b|\b[a-z]+[A-Z]\w|\b[A-Z]{3,}\b")
CACHEABLE_SIMILARITY = 0.95


def _keywords(request: ScoreRequest, own: Sequence[str]) -> set[str]:
    """The question's terms that name a subject of the course: those in its headings, and the staff's own."""
    course = request.course
    listed = {term for keyword in own for term in terms(keyword, course.language)}
    return {term for term in request.query.weights if term in listed or (term.isalpha() and course.heads(term))}


def _subject_weights(request: ScoreRequest) -> dict[str, float]:
    """Term weights without the course's code and "week 2", which say where to look, not what for."""
    places = " ".join([request.course.code, *(f"{key} {n}" for key, n in request.query.preferences.items())])
    skipped = set(terms(places, request.course.language))
    subject = [term for term in request.query.terms if term not in skipped]
    return request.course.term_weights(subject or request.query.terms)


def lexical_part(request: ScoreRequest, keywords: Sequence[str]) -> QueryConfidence:
    text, english = request.query.text, request.course.language == "en"
    said, code = words(text), " ".join(words(request.course.code))
    length = len(said) if " " in text else estimate_tokens(text)  # some scripts have no spaces
    pronouns = sum(word in _PRONOUNS for word in words(_THIS_COURSE.sub("", text))) if english else 0
    features = {
        "length": length,
        "course_code": float(f" {code} " in f" {' '.join(said)} "),
        "numbered": float(bool(request.query.preferences)),
        "technical": float(bool(_keywords(request, keywords) or _TECHNICAL_FORM.search(text))),
        "pronoun_share": pronouns / max(1, len(said)),
        "question_words": sum(word in _QUESTION_WORDS for word in said),
        "sentence": float(_is_sentence(said) if english else length >= 4),
        "specificity": 100 * min(1.0, len(request.query.weights) / 6),
    }
    effects = [
        (10 if 5 <= length <= 15 else 0, ""),
        (-5 if length < 5 else 0, "The question is very short."),
        (-10 if length > 30 else 0, "The question is very long."),
        (10 * features["course_code"], "It names the course."),
        (10 * features["numbered"], "It names a week, chapter or lecture."),
        (10 * features["technical"], "It uses a term of the course."),
        (-60 * features["pronoun_share"], "It leans on words such as 'it' or 'that'."),
        (-10 if features["question_words"] > 2 else 0, "It asks several things at once."),
        (5 * features["sentence"], ""),
        (0.4 * features["specificity"], ""),
    ]
    reasons = [reason for effect, reason in effects if effect and reason]
    return QueryConfidence(25 + sum(effect for effect, _ in effects), reasons, features)


def _is_sentence(said: Sequence[str]) -> bool:
    return len(said) >= 3 and (said[0] in _COMMANDS or any(map(_AUXILIARY.fullmatch, said)))


def semantic_part(request: ScoreRequest, keywords: Sequence[str]) -> QueryConfidence:
    weights = _subject_weights(request)
    holders = {term: request.course.materials_with(term) for term in weights}
    known = {term: materials for term, materials in holders.items() if materials.size}
    covered = sum(weights[term] for term in known)
    most_held, most_matches = _best_material(known, weights) if known else (0.0, 0.0)
    scattered = 1 - most_held / covered if known else 0.0
    vague = not weights or not _VAGUE.isdisjoint(words(request.query.text))
    features = {
        "coverage": covered,
        "keywords": len(_keywords(request, keywords)),
        "ambiguity": min(1.0, scattered + 0.5 * vague),
        "focus": most_matches / covered if known else 0.0,
    }
    reasons = [
        "The course uses most of its words." if covered >= 0.7 else "Some of its main words are not in the course.",
        *(["It is vague, or its words belong to unrelated materials."] if features["ambiguity"] >= 0.3 else []),
        *(["Its matches gather in one material."] if covered >= 0.7 and features["focus"] >= 0.5 else []),
    ]
    score = covered * (68 + 10 * features["focus"]) + 5 * min(features["keywords"], 2) - 30 * features["ambiguity"]
    return QueryConfidence(score, reasons, features)


def _best_material(holders: Mapping[str, np.ndarray], weights: Mapping[str, float]) -> tuple[float, float]:
    """The most of the question that one material holds, and the most of its matches that one has."""
    counted = [np.unique(materials, return_counts=True) for materials in holders.values()]
    _, places = np.unique(np.concatenate([materials for materials, _ in counted]), return_inverse=True)
    held = np.repeat([weights[term] for term in holders], [len(counts) for _, counts in counted])
    shares = np.concatenate([counts / counts.sum() for _, counts in counted])
    return float(np.bincount(places, held).max()), float(np.bincount(places, held * shares).max())


def historical_part(history: Sequence[PastQuestion]) -> QueryConfidence | None:
    if not history:
        return None
    closeness = [max(past.similarity, 1e-6) for past in history]
    features = {
        "past_success": statistics.fmean([past.success for past in history], closeness),
        "past_count": len(history),
        "past_relevance": statistics.fmean([past.relevance for past in history], closeness),
        "familiar": float(any(past.same_student for past in history)),
        "cache_chance": statistics.fmean(past.similarity >= CACHEABLE_SIMILARITY for past in history),
    }
    success = features["past_success"]
    # More past questions make their record count for more, whichever way it points.
    score = 50 + (2 * success - 1) * (20 + 2.5 * min(len(history), 4)) + 10 * features["past_relevance"]
    score += 5 * features["familiar"] + 5 * features["cache_chance"]
    reason = f"Similar questions were {'mostly' if success >= 0.5 else 'seldom'} answered well."
    return QueryConfidence(score, [reason], features)
